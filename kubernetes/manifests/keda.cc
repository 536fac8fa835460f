#include "kubernetes/manifests/keda.h"

#include <algorithm>
#include <set>

#include "remote_read/http/url.h"
#include "series/error.h"

namespace foresail {
namespace {

using Map = Yaml::Map;
using List = Yaml::List;

constexpr const char* kApiVersion = "keda.sh/v1alpha1";
constexpr const char* kAuthenticationName = "foresail-prometheus";  // Its Secret's too.
constexpr std::size_t kLongestHpaName = 63;
constexpr std::size_t kLongestName = kLongestHpaName - std::string_view("keda-hpa-").size();
constexpr int kFailuresBeforeFallback = 3;

// How KEDA logs in to Prometheus.
struct Login {
  std::vector<std::string> modes;
  std::vector<std::string> parameters;

  void Add(const char* mode, std::initializer_list<const char*> needs) {
    modes.emplace_back(mode);
    parameters.insert(parameters.end(), needs.begin(), needs.end());
  }
};

Login LoginFor(const ClientConfig& client, const KedaOptions& options, Warnings& warnings) {
  std::set<std::string> headers;
  for (const HttpHeader& header : client.headers) {
    if (!options.headers.contains(header.name)) headers.insert(header.name);
  }
  Login login;
  if (client.basic_auth) {
    login.Add("basic", {"username", "password"});
  } else if (client.oauth2) {
    login.Add("oauth", {"oauthTokenURI", "clientID", "clientSecret"});
    if (!client.oauth2->scopes.empty()) login.parameters.emplace_back("scopes");
    if (!client.oauth2->endpoint_params.empty()) login.parameters.emplace_back("endpointParams");
    warnings.Add("check that the Prometheus scaler of your KEDA has the mode oauth; if not, put a proxy in between");
  } else if (client.authorization && client.authorization->type == "Bearer") {
    login.Add("bearer", {"bearerToken"});
  } else if (client.authorization || headers.size() == 1) {
    login.Add("custom", {"customAuthHeader", "customAuthValue"});
    if (!client.authorization) headers.clear();
  }
  if (!headers.empty()) {
    warnings.Add("KEDA will not send {}, as headers may be secret; pass those that are not with --header NAME=VALUE",
                 fmt::join(headers, ", "));
  }
  if (client.tls.cert != Secret{}) {
    login.Add("tls", {"cert", "key", "ca"});
  } else if (client.tls.ca != Secret{}) {
    login.parameters.emplace_back("ca");
  }
  if (!client.tls.server_name.empty()) warnings.Add("KEDA has no server_name; put that name in --prometheus.url");
  return login;
}

void CheckReachable(const std::string& server, Warnings& warnings) {
  const std::string host = ParseUrl(server).host;
  if (host.starts_with("127.") || host == "::1" || host.find_first_of(".:") == std::string::npos) {
    warnings.Add("KEDA queries from its own pod, and may not reach {}; give the full address with --prometheus.url",
                 server);
  }
}

// The metadata that every Prometheus trigger has.
Map SharedMetadata(const ClientConfig& client, const KedaOptions& options, const Login& login) {
  // By default KEDA takes an empty result for a healthy 0.
  Map metadata{{"serverAddress", options.server}, {"threshold", "1"}, {"ignoreNullValues", "false"}};
  if (!login.modes.empty()) metadata.emplace_back("authModes", fmt::format("{}", fmt::join(login.modes, ",")));
  if (client.tls.insecure_skip_verify) metadata.emplace_back("unsafeSsl", "true");
  std::vector<std::string> headers;
  for (const auto& [name, value] : options.headers) {
    if ((name + value).find_first_of(",=") != std::string::npos) {
      throw InputError(fmt::format("--header {}: KEDA splits headers at , and =; send this one by a Secret", name));
    }
    headers.push_back(fmt::format("{}={}", name, value));
  }
  if (!headers.empty()) metadata.emplace_back("customHeaders", fmt::format("{}", fmt::join(headers, ",")));
  return metadata;
}

Yaml TriggerAuthentication(const std::string& name_space, const Login& login) {
  List references;
  for (const std::string& parameter : login.parameters) {
    references.emplace_back(Map{{"parameter", parameter}, {"name", kAuthenticationName}, {"key", parameter}});
  }
  Map manifest = Manifest(kApiVersion, "TriggerAuthentication", name_space, kAuthenticationName);
  manifest.emplace_back("spec", Map{{"secretTargetRef", references}});
  return manifest;
}

List TriggersOf(const AutoscalerPlan& autoscaler, const Map& shared_metadata, const std::string& authentication) {
  List triggers;
  for (const auto& [rule, query] : autoscaler.triggers) {
    Map metadata = shared_metadata;
    metadata.emplace_back("query", Yaml::Block{query});
    Map trigger{{"type", "prometheus"},
                {"name", IsNamespace(rule) ? rule : UniqueSlug(rule, kLongestHpaName)},
                {"metricType", "AverageValue"},
                {"metadata", metadata}};
    if (!authentication.empty()) trigger.emplace_back("authenticationRef", Map{{"name", authentication}});
    triggers.emplace_back(trigger);
  }
  if (autoscaler.cpu_backstop_percent > 0) {
    triggers.emplace_back(Map{{"type", "cpu"},
                              {"metricType", "Utilization"},
                              {"metadata", Map{{"value", std::to_string(autoscaler.cpu_backstop_percent)}}}});
  }
  return triggers;
}

Yaml ScaledObject(const AutoscalerPlan& autoscaler, const ShippedHpa& hpa, bool adopt_hpa, const List& triggers) {
  Map metadata;
  Map hpa_config;
  if (adopt_hpa) {
    if (autoscaler.hpa_name.size() > kLongestHpaName) {
      throw InputError(fmt::format("--adopt-hpa: KEDA takes no HPA with a name as long as {}; delete that HPA instead",
                                   autoscaler.hpa_name));
    }
    metadata.emplace_back("annotations", Map{{"scaledobject.keda.sh/transfer-hpa-ownership", "true"}});
    hpa_config.emplace_back("name", autoscaler.hpa_name);
  }
  hpa_config.emplace_back("behavior", BehaviorOf(hpa));
  // KEDA requires `replicas`, though this behavior never reads it.
  const Map fallback{{"behavior", "currentReplicas"},
                     {"failureThreshold", kFailuresBeforeFallback},
                     {"replicas", std::max(1, autoscaler.min)}};
  const std::string name =
      autoscaler.name.size() <= kLongestName ? autoscaler.name : UniqueSlug(autoscaler.name, kLongestName);
  Map manifest = Manifest(kApiVersion, "ScaledObject", autoscaler.target.name_space, name, metadata);
  manifest.emplace_back("spec", Map{{"scaleTargetRef", TargetRefOf(autoscaler.target)},
                                    {"minReplicaCount", autoscaler.min},
                                    {"maxReplicaCount", autoscaler.max},
                                    {"triggers", triggers},
                                    {"fallback", fallback},
                                    {"advanced", Map{{"horizontalPodAutoscalerConfig", hpa_config}}}});
  return manifest;
}

}  // namespace

std::vector<Yaml> KedaManifests(std::span<const AutoscalerPlan> autoscalers, const ShippedHpa& hpa,
                                const ClientConfig& client, const KedaOptions& options, Warnings& warnings) {
  CheckReachable(options.server, warnings);
  const Login login = LoginFor(client, options, warnings);
  const Map metadata = SharedMetadata(client, options, login);
  const bool writes_authentication = options.authentication.empty() && !login.parameters.empty();
  const std::string authentication = writes_authentication ? kAuthenticationName : options.authentication;

  std::vector<Yaml> manifests;
  std::set<std::string> namespaces;
  for (const AutoscalerPlan& autoscaler : autoscalers) {
    if (writes_authentication && namespaces.insert(autoscaler.target.name_space).second) {
      manifests.push_back(TriggerAuthentication(autoscaler.target.name_space, login));
    }
    manifests.push_back(
        ScaledObject(autoscaler, hpa, options.adopt_hpa, TriggersOf(autoscaler, metadata, authentication)));
  }
  if (writes_authentication) {
    warnings.Add("Prometheus needs credentials, which are never copied; create a Secret {} with the keys {} in {}",
                 kAuthenticationName, fmt::join(login.parameters, ", "), fmt::join(namespaces, ", "));
  }
  return manifests;
}

}  // namespace foresail
