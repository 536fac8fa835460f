#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "remote_read/client_config.h"
#include "remote_read/http/client.h"
#include "remote_read/http/oauth2.h"

namespace foresail {

// Sends requests to the configured server with its credentials, headers and timeout. Thread-safe.
class ApiClient {
 public:
  // Uses no network. Throws InputError.
  explicit ApiClient(ClientConfig config);

  // Throws ReadError, or InputError if a file has gone bad. Their messages hold no secret.
  void Send(const Request& request, const std::stop_token& stop, const ReplyHandler& handle);

  const ClientConfig& config() const { return config_; }
  std::string address() const { return http_.url().ToString(); }
  Duration clock_behind() const { return http_.clock_behind(); }

 private:
  void SendAs(const std::string& token, Request request, const Deadline& deadline, const ReplyHandler& handle);

  const ClientConfig config_;
  HttpClient http_;
  std::optional<OAuth2Tokens> tokens_;
};

}  // namespace foresail
