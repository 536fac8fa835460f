#include "kubernetes/manifests/prometheus.h"

#include <fmt/format.h>

#include <algorithm>

#include "promql/matcher.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;
using Map = Yaml::Map;
using List = Yaml::List;

constexpr const char* kName = "foresail";
constexpr int kPort = 9477;
constexpr const char* kReadTimeout = "2s";  // How long a query for the forecast stalls if we hang.

// As often as any rule decides, since each second in between delays the autoscaler.
std::string ScrapeInterval(const Config& config) {
  Duration interval = 30s;
  for (const RuleConfig& rule : config.rules) interval = std::min(interval, rule.interval);
  return FormatDuration(std::max<Duration>(interval, 1s));
}

std::string ReadUrl(const Installation& installation) {
  const std::string service = fmt::format("{}.{}.svc:{}", installation.service, installation.name_space, kPort);
  return fmt::format("http://{}/api/v1/read",
                     installation.addresses.empty() ? service : installation.addresses.front());
}

// Only queries with this label reach us, so the others never wait for us.
Map Marker() { return {{std::string(kMarkerName), std::string(kMarkerValue)}}; }

// Each replica is scraped by itself, so that the shipped query can tell a frozen one from the rest.
Map Discovery(const Installation& installation) {
  if (!installation.addresses.empty()) {
    const List targets(installation.addresses.begin(), installation.addresses.end());
    return {{"static_configs", List{Map{{"targets", targets}}}}};
  }
  // By the chart's headless Service. Unlike Kubernetes's discovery, this needs no permissions and is in every build.
  const std::string pods = fmt::format("{}-pods.{}.svc", installation.service, installation.name_space);
  return {{"dns_sd_configs", List{Map{{"names", List{pods}}, {"type", "A"}, {"port", kPort}}}}};
}

}  // namespace

Yaml PrometheusConfig(const Config& config, const Installation& installation) {
  Map scrape{{"job_name", kName}, {"honor_labels", true}, {"scrape_interval", ScrapeInterval(config)}};
  for (auto& entry : Discovery(installation)) scrape.push_back(std::move(entry));
  const Map read{{"name", kName},
                 {"url", ReadUrl(installation)},
                 {"read_recent", true},
                 {"required_matchers", Marker()},
                 {"filter_external_labels", false},
                 {"remote_timeout", kReadTimeout}};
  return Map{{"scrape_configs", List{scrape}}, {"remote_read", List{read}}};
}

Yaml ServiceMonitor(const Config& config, const Installation& installation,
                    const std::map<std::string, std::string>& labels) {
  Map metadata;
  if (!labels.empty()) metadata.emplace_back("labels", Map(labels.begin(), labels.end()));
  const Map endpoint{{"port", "http"}, {"honorLabels", true}, {"interval", ScrapeInterval(config)}};
  Map manifest =
      Manifest("monitoring.coreos.com/v1", "ServiceMonitor", installation.name_space, installation.service, metadata);
  manifest.emplace_back("spec", Map{{"jobLabel", "app.kubernetes.io/name"},
                                    {"selector", Map{{"matchLabels", Map{{"app.kubernetes.io/name", kName}}}}},
                                    {"endpoints", List{endpoint}}});
  return manifest;
}

Yaml RemoteReadPatch(const Installation& installation) {
  const Map read{{"name", kName},
                 {"url", ReadUrl(installation)},
                 {"readRecent", true},
                 {"requiredMatchers", Marker()},
                 {"filterExternalLabels", false},
                 {"remoteTimeout", kReadTimeout}};
  return Map{{"spec", Map{{"remoteRead", List{read}}}}};
}

}  // namespace foresail
