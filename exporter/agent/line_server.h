#pragma once

#include <functional>
#include <memory>
#include <string>

namespace foresail {

// Reads one short line from each TCP connection, answers it, and hangs up. It has one thread, which no client can hold.
class LineServer {
 public:
  using Handler = std::function<std::string(const std::string& line)>;

  // Throws InputError for an address that is not IPV4:PORT, and std::runtime_error if it cannot be listened on.
  LineServer(const std::string& address, Handler handler);
  LineServer(const LineServer&) = delete;
  LineServer& operator=(const LineServer&) = delete;
  ~LineServer();

  int port() const;

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace foresail
