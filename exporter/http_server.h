#pragma once

#include <functional>
#include <memory>
#include <string>

#include "exporter/http_message.h"

namespace foresail {

// At either limit, a new client takes the place of a slow one, if there is one.
struct WebLimits {
  int connections = 256;  // More wait their turn.
  int requests = 40;      // Being answered at once, or holding a large answer in memory. More are refused.
};

// Plain HTTP over IPv4, with gzip for text. No thread waits for a client, and every wait has a deadline.
class HttpServer {
 public:
  // Is called on several threads at once.
  using Handler = std::function<WebResponse(const WebRequest&)>;

  // Throws InputError for an address that is not HOST:PORT, and std::runtime_error if it cannot be listened on.
  HttpServer(const std::string& address, Handler handler, WebLimits limits = {});
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  int port() const;

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace foresail
