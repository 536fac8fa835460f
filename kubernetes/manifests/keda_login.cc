#include "kubernetes/manifests/keda_login.h"

#include <set>

#include "series/error.h"

namespace foresail {
namespace {

void AddMode(const char* mode, std::initializer_list<const char*> keys, KedaLogin& login) {
  login.modes.emplace_back(mode);
  login.secret_keys.insert(login.secret_keys.end(), keys.begin(), keys.end());
}

// Takes the header that it can send out of `headers`.
KedaLogin LoginLike(const ClientConfig& client, std::set<std::string>& headers) {
  KedaLogin login;
  if (client.basic_auth) {
    AddMode("basic", {"username", "password"}, login);
  } else if (client.authorization && client.authorization->type == "Bearer") {
    AddMode("bearer", {"bearerToken"}, login);
  } else if (client.authorization || headers.size() == 1) {
    AddMode("custom", {"customAuthHeader", "customAuthValue"}, login);
    if (!client.authorization) headers.clear();
  }
  if (client.tls.cert != Secret{}) AddMode("tls", {"cert", "key"}, login);
  if (client.tls.ca == Secret{}) return login;
  if (login.modes.empty()) {
    AddMode("custom", {"customAuthHeader", "customAuthValue"}, login);
    login.advice =
        ". KEDA reads ca only as part of a login, so give it a harmless header to send: customAuthHeader=X-Client and "
        "customAuthValue=keda";
  }
  login.secret_keys.emplace_back("ca");
  return login;
}

}  // namespace

KedaLogin KedaLoginFor(const ClientConfig& client, const KedaOptions& options, Warnings& warnings) {
  if (client.oauth2 && options.authentication.empty()) {
    throw InputError(
        "prometheus.oauth2: KEDA's Prometheus scaler never asks for an OAuth2 token, so every query would fail; name a "
        "TriggerAuthentication with a pod identity in --trigger-authentication, or put a proxy that logs in before "
        "Prometheus, and give the rule file its url in place of oauth2");
  }
  if (!client.tls.server_name.empty()) warnings.Add("KEDA has no server_name; put that name in --prometheus.url");
  std::set<std::string> headers;
  for (const HttpHeader& header : client.headers) {
    if (!options.headers.contains(header.name)) headers.insert(header.name);
  }
  const std::set<std::string> all_headers = headers;
  KedaLogin login = LoginLike(client, headers);
  if (!options.authentication.empty()) {
    // It may hold a pod identity, beside which any authModes stops the scaler from starting.
    if (options.auth_modes.empty() && !login.modes.empty()) {
      warnings.Add("KEDA uses no {} from {} without authModes; unless it holds a pod identity, add --auth-modes {}",
                   fmt::join(login.secret_keys, ", "), options.authentication, fmt::join(login.modes, ","));
    }
    if (options.auth_modes.empty()) headers = all_headers;
    login = {.modes = options.auth_modes};
  }
  if (!headers.empty()) {
    warnings.Add("KEDA will not send {}, as headers may be secret; pass those that are not with --header NAME=VALUE",
                 fmt::join(headers, ", "));
  }
  return login;
}

}  // namespace foresail
