#include "exporter/guard.h"

#include <fmt/format.h>
#include <openssl/crypto.h>

#include <algorithm>

#include "io/text.h"
#include "remote_read/http/secrets.h"
#include "series/error.h"

namespace foresail {
namespace {

// In a time that does not tell how much of a guess was right.
bool IsSame(std::string_view a, std::string_view b) {
  return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

}  // namespace

Guard::Guard(std::filesystem::path basic_auth_file, std::filesystem::path bearer_token_file)
    : basic_auth_file_(std::move(basic_auth_file)), bearer_token_file_(std::move(bearer_token_file)) {
  Accepted();
}

std::vector<std::string> Guard::Accepted() const {
  std::vector<std::string> accepted;
  if (!basic_auth_file_.empty()) {
    const std::string line = ReadSecretLine({.file = basic_auth_file_}, "");
    if (const std::size_t colon = line.find(':'); colon == std::string::npos || colon + 1 == line.size()) {
      throw InputError(fmt::format("{}: has no password; write one line, USER:PASSWORD", basic_auth_file_.string()));
    }
    accepted.push_back("basic " + Base64(line));
  }
  if (!bearer_token_file_.empty()) {
    const std::string token = ReadSecretLine({.file = bearer_token_file_}, "");
    if (token.empty())
      throw InputError(fmt::format("{}: is empty; write the token in it", bearer_token_file_.string()));
    accepted.push_back("bearer " + token);
  }
  return accepted;
}

std::optional<WebResponse> Guard::RefusalOf(const WebRequest& request) const {
  if (request.IsProbe()) return std::nullopt;
  const std::vector<std::string> accepted = Accepted();
  const std::string_view scheme = request.authorization.substr(0, request.authorization.find(' '));
  const std::string given = Lowercase(scheme).append(request.authorization.substr(scheme.size()));
  const auto is_given = [&](const std::string& one) { return IsSame(one, given); };
  if (accepted.empty() || std::any_of(accepted.begin(), accepted.end(), is_given)) return std::nullopt;
  return WebResponse{.status = 401,
                     .body = "Foresail needs credentials for this route.\n",
                     .more_headers = basic_auth_file_.empty() ? "WWW-Authenticate: Bearer\r\n"
                                                              : "WWW-Authenticate: Basic realm=\"Foresail\"\r\n"};
}

}  // namespace foresail
