#include "rules/config/client.h"

#include "io/text.h"
#include "remote_read/prometheus_source.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

// From `key`, or from the file that `key`_file names.
Secret ParseSecret(const YamlValue& section, const std::string& key) {
  const auto value = section.Find(key);
  const auto file = section.Find(key + "_file");
  if (value && file) file->Refuse(fmt::format("{0} and {0}_file are both set; keep one", key));
  return {.value = value ? value->TextOrEmpty() : "", .file = file ? file->Path() : ""};
}

Secret RequireSecret(const YamlValue& section, const std::string& key) {
  Secret secret = ParseSecret(section, key);
  if (secret == Secret{}) section.Refuse(fmt::format("{0} has no {1}; set {1} or {1}_file", section.key(), key));
  return secret;
}

std::string ParseUrl(const YamlValue& value) {
  std::string url = value.Text();
  value.Checked([&] { CheckUrl(url); });
  return url;
}

TlsConfig ParseTls(const YamlValue& section) {
  section.AllowKeys(
      {"ca", "ca_file", "cert", "cert_file", "key", "key_file", "server_name", "insecure_skip_verify", "min_version"});
  TlsConfig tls{
      .ca = ParseSecret(section, "ca"), .cert = ParseSecret(section, "cert"), .key = ParseSecret(section, "key")};
  if ((tls.cert == Secret{}) != (tls.key == Secret{}))
    section.Refuse("a client certificate needs its key; set both or neither");
  if (const auto name = section.Find("server_name")) tls.server_name = name->Text();
  if (const auto skip = section.Find("insecure_skip_verify")) tls.insecure_skip_verify = skip->Flag();
  if (const auto version = section.Find("min_version")) {
    const std::string text = Lowercase(version->Text());
    if (text != "tls12" && text != "tls13") {
      version->Refuse(fmt::format("min_version cannot be {}; use TLS12 or TLS13", version->Text()));
    }
    tls.min_version = text == "tls12" ? "TLS12" : "TLS13";
  }
  return tls;
}

BasicAuth ParseBasicAuth(const YamlValue& section) {
  section.AllowKeys({"username", "username_file", "password", "password_file"});
  return {.username = RequireSecret(section, "username"), .password = ParseSecret(section, "password")};
}

Authorization ParseAuthorization(const YamlValue& section) {
  section.AllowKeys({"type", "credentials", "credentials_file"});
  Authorization authorization{.credentials = RequireSecret(section, "credentials")};
  if (const auto type = section.Find("type")) authorization.type = type->Text();
  return authorization;
}

OAuth2 ParseOAuth2(const YamlValue& section) {
  section.AllowKeys(
      {"client_id", "client_secret", "client_secret_file", "token_url", "scopes", "endpoint_params", "tls_config"});
  OAuth2 oauth2{.client_id = section.Require("client_id", "foresail").Text(),
                .client_secret = ParseSecret(section, "client_secret"),
                .token_url = ParseUrl(section.Require("token_url", "https://login.example.com/token"))};
  if (const auto scopes = section.Find("scopes")) oauth2.scopes = scopes->Texts();
  if (const auto params = section.Find("endpoint_params")) {
    for (const YamlValue& param : params->Entries()) oauth2.endpoint_params[param.key()] = param.Text();
  }
  if (const auto tls = section.Find("tls_config")) oauth2.tls = ParseTls(*tls);
  return oauth2;
}

std::vector<HttpHeader> ParseHeaders(const YamlValue& section) {
  std::vector<HttpHeader> headers;
  for (const YamlValue& header : section.Entries()) {
    if (!header.IsMapping()) {
      header.Refuse("as in Prometheus, write this header as `NAME: {values: [...]}`");
    }
    header.AllowKeys({"values", "secrets", "files"});
    for (const YamlValue& list : header.Entries()) {
      for (const YamlValue& item : list.Items()) {
        headers.push_back({header.key(), Lowercase(list.key()) == "files" ? Secret{.file = item.Path()}
                                                                          : Secret{.value = item.Text()}});
      }
    }
  }
  return headers;
}

ReadMode ParseReadMode(const YamlValue& value) {
  const std::string mode = Lowercase(value.Text());
  if (mode == "auto") return ReadMode::kAuto;
  if (mode == "remote_read") return ReadMode::kRemoteRead;
  if (mode == "query_range") return ReadMode::kQueryRange;
  value.Refuse(fmt::format("read cannot be \"{}\"; use one of auto, remote_read, query_range", mode));
}

}  // namespace

ClientConfig ParseClient(const YamlValue& section) {
  if (const auto sigv4 = section.Find("sigv4")) {
    sigv4->Refuse(
        "Foresail does not sign requests; run aws-sigv4-proxy as a sidecar, and give its address as url in place of "
        "sigv4: see docs/recipes/stores.md#sigv4");
  }
  section.AllowKeys({"url", "read", "timeout", "lookback_delta", "basic_auth", "authorization", "oauth2", "tls_config",
                     "http_headers"});
  ClientConfig client{.url = ParseUrl(section.Require("url", "http://prometheus.monitoring:9090"))};
  if (const auto read = section.Find("read")) client.read = ParseReadMode(*read);
  if (const auto timeout = section.Find("timeout")) client.timeout = timeout->Span(100ms, 1h);
  if (const auto lookback = section.Find("lookback_delta")) client.lookback_delta = lookback->Span(1s, 24h);
  if (const auto auth = section.Find("basic_auth")) client.basic_auth = ParseBasicAuth(*auth);
  if (const auto auth = section.Find("authorization")) client.authorization = ParseAuthorization(*auth);
  if (const auto auth = section.Find("oauth2")) client.oauth2 = ParseOAuth2(*auth);
  if (const auto tls = section.Find("tls_config")) client.tls = ParseTls(*tls);
  if (const auto headers = section.Find("http_headers")) client.headers = ParseHeaders(*headers);
  const std::array ways{client.basic_auth.has_value(), client.authorization.has_value(), client.oauth2.has_value()};
  if (std::count(ways.begin(), ways.end(), true) > 1) {
    section.Refuse("basic_auth, authorization and oauth2 exclude one another; keep one");
  }
  section.Checked([&] { ConnectToPrometheus(client); });  // Opens the files that it names, and no connection.
  return client;
}

}  // namespace foresail
