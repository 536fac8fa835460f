#include "exporter/tcp/acceptor.h"

namespace foresail {

using boost::asio::ip::tcp;
using boost::system::error_code;

Acceptor::Acceptor(boost::asio::io_context& io, const tcp::endpoint& endpoint, int most_clients, Serve serve)
    : acceptor_(io, endpoint), retry_(io), slots_(most_clients), serve_(std::move(serve)) {
  Accept();
}

void Acceptor::Accept() {
  acceptor_.async_accept([this](error_code error, tcp::socket socket) {
    // Such as for want of file descriptors, which would fail again at once.
    if (error) return RetrySoon([this] { Accept(); });
    Admit(std::make_shared<TcpClient>(std::move(socket)));
  });
}

void Acceptor::Admit(const std::shared_ptr<TcpClient>& client) {
  if (!slots_.Take(client)) return RetrySoon([this, client] { Admit(client); });
  Accept();
  serve_(client);
}

void Acceptor::RetrySoon(std::function<void()> step) {
  retry_.expires_after(std::chrono::milliseconds(10));
  retry_.async_wait([step = std::move(step)](error_code) { step(); });
}

}  // namespace foresail
