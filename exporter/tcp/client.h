#pragma once

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>

#include <chrono>
#include <memory>

namespace foresail {

// An accepted connection with a deadline. The operations pending on its socket own it. Not thread-safe.
class TcpClient : public std::enable_shared_from_this<TcpClient> {
 public:
  using Clock = std::chrono::steady_clock;

  explicit TcpClient(boost::asio::ip::tcp::socket socket) : socket_(std::move(socket)) {}

  boost::asio::ip::tcp::socket& socket() { return socket_; }

  // In the future while the server is not waiting for this client.
  Clock::time_point awaited_since() const { return awaited_since_; }

  // Drops the client after `patience`, whatever it sends or reads meanwhile, unless either of these is called first.
  void StartWaiting(Clock::duration patience);
  void StopWaiting();

  // Closes the socket, so that its pending operations fail.
  void Drop();

 private:
  boost::asio::ip::tcp::socket socket_;
  boost::asio::steady_timer deadline_{socket_.get_executor()};
  Clock::time_point awaited_since_ = Clock::time_point::max();
};

}  // namespace foresail
