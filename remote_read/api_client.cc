#include "remote_read/api_client.h"

#include "remote_read/http/credentials.h"
#include "remote_read/http/secrets.h"

namespace foresail {
namespace {

Url BaseUrl(std::string_view text) {
  Url url = ParseUrl(text);
  url.path.erase(url.path.find_last_not_of('/') + 1);
  return url;
}

}  // namespace

ApiClient::ApiClient(ClientConfig config) : config_(std::move(config)), http_(BaseUrl(config_.url), config_.tls) {
  ReadCredentials(config_);
  if (config_.oauth2) tokens_.emplace(*config_.oauth2);
}

void ApiClient::Send(const Request& request, const std::stop_token& stop, const ReplyHandler& handle) {
  const Deadline deadline(config_.timeout, stop);
  const std::string token = tokens_ ? tokens_->Get(deadline) : "";
  try {
    SendAs(token, request, deadline, handle);
  } catch (const StatusError& error) {
    if (!tokens_ || error.status() != 401) throw;
    tokens_->Discard(token);
    SendAs(tokens_->Get(deadline), request, deadline, handle);
  }
}

void ApiClient::SendAs(const std::string& token, Request request, const Deadline& deadline,
                       const ReplyHandler& handle) {
  Credentials credentials = ReadCredentials(config_);
  request.headers.insert(request.headers.end(), credentials.headers.begin(), credentials.headers.end());
  if (!token.empty()) {
    request.headers.emplace_back("Authorization", "Bearer " + token);
    credentials.secrets.push_back(token);
  }
  try {
    http_.Send(request, deadline, handle);
  } catch (const StatusError& error) {
    throw StatusError(error.status(), Redact(error.what(), credentials.secrets));
  } catch (const ReadError& error) {
    throw ReadError(error.kind(), Redact(error.what(), credentials.secrets), error.query_at_fault());
  }
}

}  // namespace foresail
