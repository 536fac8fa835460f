#pragma once

#include <boost/asio/io_context.hpp>

#include <functional>

#include "exporter/tcp/slots.h"

namespace foresail {

// Calls `serve` with each new client, on the one thread that runs `io`. Past `most_clients`, a new client replaces a
// slow one, or else waits its turn.
class Acceptor {
 public:
  using Serve = std::function<void(const std::shared_ptr<TcpClient>&)>;

  // Throws boost::system::system_error if it cannot listen. `io` must stop running before this is destroyed.
  Acceptor(boost::asio::io_context& io, const boost::asio::ip::tcp::endpoint& endpoint, int most_clients, Serve serve);
  Acceptor(const Acceptor&) = delete;
  Acceptor& operator=(const Acceptor&) = delete;

  int port() const { return acceptor_.local_endpoint().port(); }

 private:
  void Accept();
  void Admit(const std::shared_ptr<TcpClient>& client);
  void RetrySoon(std::function<void()> step);

  boost::asio::ip::tcp::acceptor acceptor_;
  boost::asio::steady_timer retry_;
  Slots slots_;
  const Serve serve_;
};

}  // namespace foresail
