#include "kubernetes/manifests/keda.h"

#include <algorithm>
#include <set>

#include "kubernetes/manifests/keda_login.h"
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
constexpr Duration kLongestPoll = std::chrono::seconds(30);  // KEDA's own default.

void CheckReachable(const KedaOptions& options, Warnings& warnings) {
  const std::string& server = options.server;
  const std::string host = ParseUrl(server).host;
  if (host.starts_with("127.") || host == "::1" || host.find_first_of(".:") == std::string::npos) {
    warnings.Add("KEDA queries from its own pod, and may not reach {}; give the full address with {}", server,
                 options.server_flag);
  }
}

// The metadata that every Prometheus trigger has.
Map SharedMetadata(const ClientConfig& client, const KedaOptions& options, const KedaLogin& login) {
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

Yaml TriggerAuthentication(const std::string& name_space, const KedaLogin& login) {
  List references;
  for (const std::string& parameter : login.secret_keys) {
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

std::string NameOf(const AutoscalerPlan& autoscaler) {
  if (!autoscaler.scaled_object.empty()) return autoscaler.scaled_object;
  return autoscaler.name.size() <= kLongestName ? autoscaler.name : UniqueSlug(autoscaler.name, kLongestName);
}

// A ScaledObject that is replaced in place has its HPA already.
bool Adopts(const AutoscalerPlan& autoscaler, const KedaOptions& options, Warnings& warnings) {
  if (!options.adopt_hpa && !autoscaler.old_hpa.empty() && autoscaler.scaled_object.empty()) {
    warnings.Add("{}: KEDA refuses a workload that has an HPA; to take over {}, add --adopt-hpa",
                 autoscaler.target.ToString(), autoscaler.old_hpa);
  }
  return options.adopt_hpa && (autoscaler.scaled_object.empty() || !autoscaler.old_hpa.empty());
}

Yaml ScaledObject(const AutoscalerPlan& autoscaler, const ShippedHpa& hpa, bool adopt_hpa, const List& triggers) {
  const std::string name = NameOf(autoscaler);
  Map metadata;
  Map hpa_config;
  if (adopt_hpa) {
    if (autoscaler.HpaName().size() > kLongestHpaName) {
      throw InputError(fmt::format("--adopt-hpa: KEDA takes no HPA with a name as long as {}; delete that HPA instead",
                                   autoscaler.HpaName()));
    }
    metadata.emplace_back("annotations", Map{{"scaledobject.keda.sh/transfer-hpa-ownership", "true"}});
    hpa_config.emplace_back("name", autoscaler.HpaName());
  } else if (name.size() > kLongestName) {
    hpa_config.emplace_back("name", name);  // There is no room for KEDA's prefix.
  }
  hpa_config.emplace_back("behavior", BehaviorOf(hpa));
  // KEDA requires `replicas`, though this behavior never reads it.
  const Map fallback{{"behavior", "currentReplicas"},
                     {"failureThreshold", kFailuresBeforeFallback},
                     {"replicas", std::max(1, autoscaler.min)}};
  Map spec{{"scaleTargetRef", TargetRefOf(autoscaler.target)},
           {"minReplicaCount", autoscaler.min},
           {"maxReplicaCount", autoscaler.max}};
  // These time only the steps from and to zero, and KEDA warns of them where there is none.
  if (autoscaler.min == 0) {
    spec.emplace_back("pollingInterval", WholeSeconds(std::min(autoscaler.interval, kLongestPoll)));
    spec.emplace_back("cooldownPeriod", WholeSeconds(hpa.scale_down_window));
  }
  spec.emplace_back("triggers", triggers);
  spec.emplace_back("fallback", fallback);
  spec.emplace_back("advanced", Map{{"horizontalPodAutoscalerConfig", hpa_config}});
  Map manifest = Manifest(kApiVersion, "ScaledObject", autoscaler.target.name_space, name, metadata);
  manifest.emplace_back("spec", spec);
  return manifest;
}

}  // namespace

std::vector<Yaml> KedaManifests(std::span<const AutoscalerPlan> autoscalers, const ShippedHpa& hpa,
                                const ClientConfig& client, const KedaOptions& options, Warnings& warnings) {
  CheckReachable(options, warnings);
  const KedaLogin login = KedaLoginFor(client, options, warnings);
  const Map metadata = SharedMetadata(client, options, login);
  const bool writes_authentication = !login.secret_keys.empty();
  const std::string authentication = writes_authentication ? kAuthenticationName : options.authentication;

  std::vector<Yaml> manifests;
  std::set<std::string> namespaces;
  std::set<std::pair<std::string, std::string>> names;
  for (const AutoscalerPlan& autoscaler : autoscalers) {
    if (!names.emplace(autoscaler.target.name_space, NameOf(autoscaler)).second) {
      throw InputError(fmt::format("two ScaledObjects in {} would be named {}; correct `scaled_object` in the rules",
                                   autoscaler.target.name_space, NameOf(autoscaler)));
    }
    if (writes_authentication && namespaces.insert(autoscaler.target.name_space).second) {
      manifests.push_back(TriggerAuthentication(autoscaler.target.name_space, login));
    }
    manifests.push_back(ScaledObject(autoscaler, hpa, Adopts(autoscaler, options, warnings),
                                     TriggersOf(autoscaler, metadata, authentication)));
  }
  if (writes_authentication) {
    warnings.Add("Prometheus needs credentials, which are never copied; create a Secret {} with the keys {} in {}{}",
                 kAuthenticationName, fmt::join(login.secret_keys, ", "), fmt::join(namespaces, ", "), login.advice);
  }
  return manifests;
}

}  // namespace foresail
