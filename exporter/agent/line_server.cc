#include "exporter/agent/line_server.h"

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/write.hpp>
#include <fmt/format.h>

#include <thread>

#include "exporter/tcp/acceptor.h"
#include "io/address.h"
#include "series/error.h"

namespace foresail {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;
using namespace std::chrono_literals;

constexpr std::size_t kLongestLine = 256;
constexpr int kMostConnections = 256;
constexpr auto kPatience = 1s;

tcp::endpoint ParseEndpoint(const std::string& address) {
  if (const std::optional<Address> parsed = ParseAddress(address)) {
    error_code error;
    const auto host = asio::ip::make_address_v4(parsed->host.empty() ? "0.0.0.0" : parsed->host, error);
    if (!error) return {host, parsed->port};
  }
  throw InputError(fmt::format(
      "\"{}\" is not an IPv4 address and port; write it as 127.0.0.1:9478, or :9478 for every interface", address));
}

}  // namespace

class LineServer::Listener {
 public:
  Listener(const tcp::endpoint& endpoint, Handler handler)
      : handler_(std::move(handler)),
        acceptor_(io_, endpoint, kMostConnections, [this](const auto& client) { Serve(client); }) {}
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener() { io_.stop(); }

  int port() const { return acceptor_.port(); }

 private:
  void Serve(const std::shared_ptr<TcpClient>& client) {
    client->StartWaiting(kPatience);
    const auto text = std::make_shared<std::string>();
    asio::async_read_until(client->socket(), asio::dynamic_buffer(*text, kLongestLine), '\n',
                           [this, client, text](error_code error, std::size_t length) {
                             if (error) return;
                             // So short an answer fits in the socket's buffer.
                             asio::write(client->socket(), asio::buffer(handler_(text->substr(0, length))), error);
                           });
  }

  const Handler handler_;
  asio::io_context io_;
  Acceptor acceptor_;
  std::jthread thread_{[this] { io_.run(); }};
};

LineServer::LineServer(const std::string& address, Handler handler) {
  try {
    listener_ = std::make_unique<Listener>(ParseEndpoint(address), std::move(handler));
  } catch (const boost::system::system_error& error) {
    throw std::runtime_error(
        fmt::format("cannot listen on {}: {}; choose another address", address, error.code().message()));
  }
}

LineServer::~LineServer() = default;

int LineServer::port() const { return listener_->port(); }

}  // namespace foresail
