#include "kubernetes/manifests/hpa.h"

#include <algorithm>

namespace foresail {
namespace {

using Map = Yaml::Map;
using List = Yaml::List;

constexpr std::size_t kLongestMetricName = 100;
constexpr std::size_t kLargestAppliedObject = 220 << 10;  // kubectl keeps an escaped copy in 256 KiB of annotations.

std::string MetricName(const AutoscalerPlan& autoscaler, const Trigger& trigger) {
  return UniqueSlug(fmt::format("foresail {}/{} {}", autoscaler.target.name_space, autoscaler.name, trigger.rule),
                    kLongestMetricName);
}

// The adapter reads a query as a Go template in which << opens an action, and Helm may read {{ so. An action that
// prints one of the two characters keeps them apart until the query is run.
std::string AsTemplate(std::string_view query) {
  std::string escaped;
  for (std::size_t i = 0; i < query.size(); ++i) {
    const bool splits_pair = query.substr(i).starts_with("<<") || query.substr(0, i + 1).ends_with("{{");
    escaped += splits_pair ? fmt::format(R"(<<"{}">>)", query[i]) : std::string(1, query[i]);
  }
  return escaped;
}

List ExternalRules(std::span<const AutoscalerPlan> autoscalers) {
  List rules;
  for (const AutoscalerPlan& autoscaler : autoscalers) {
    for (const Trigger& trigger : autoscaler.triggers) {
      // The adapter serves a metric only while seriesQuery finds something, and `up` outlives Foresail.
      rules.emplace_back(Map{{"seriesQuery", "up"},
                             {"name", Map{{"matches", "^up$"}, {"as", MetricName(autoscaler, trigger)}}},
                             {"resources", Map{{"namespaced", false}}},
                             {"metricsQuery", Yaml::Block{AsTemplate(trigger.query)}}});
    }
  }
  return rules;
}

Yaml Hpa(const AutoscalerPlan& autoscaler, const ShippedHpa& hpa, Warnings& warnings) {
  List metrics;
  for (const Trigger& trigger : autoscaler.triggers) {
    const Map external{{"metric", Map{{"name", MetricName(autoscaler, trigger)}}},
                       {"target", Map{{"type", "AverageValue"}, {"averageValue", "1"}}}};
    metrics.emplace_back(Map{{"type", "External"}, {"external", external}});
  }
  if (autoscaler.cpu_backstop_percent > 0) {
    const Map target{{"type", "Utilization"}, {"averageUtilization", autoscaler.cpu_backstop_percent}};
    metrics.emplace_back(Map{{"type", "Resource"}, {"resource", Map{{"name", "cpu"}, {"target", target}}}});
  }
  if (autoscaler.min == 0) warnings.Add("an HPA stops at 1 replica, despite min: 0; to scale to zero, use KEDA");
  if (!autoscaler.scaled_object.empty()) {
    warnings.Add("{}: the ScaledObject {} has an HPA of its own, and a second one would stop both; delete it first",
                 autoscaler.target.ToString(), autoscaler.scaled_object);
  }
  Map manifest =
      Manifest("autoscaling/v2", "HorizontalPodAutoscaler", autoscaler.target.name_space, autoscaler.HpaName());
  manifest.emplace_back("spec", Map{{"scaleTargetRef", TargetRefOf(autoscaler.target)},
                                    {"minReplicas", std::max(1, autoscaler.min)},
                                    {"maxReplicas", autoscaler.max},
                                    {"metrics", metrics},
                                    {"behavior", BehaviorOf(hpa)}});
  return manifest;
}

}  // namespace

std::vector<Yaml> HpaManifests(std::span<const AutoscalerPlan> autoscalers, const ShippedHpa& hpa,
                               const std::string& adapter_namespace, Warnings& warnings) {
  const std::string config = Yaml(Map{{"externalRules", ExternalRules(autoscalers)}}).ToString();
  if (config.size() > kLargestAppliedObject) {
    warnings.Add("the adapter's rules take {} KiB; apply with --server-side, and mind a ConfigMap's limit of 1 MiB",
                 config.size() >> 10);
  }
  Map rules = Manifest("v1", "ConfigMap", adapter_namespace, "foresail-adapter-rules");
  rules.emplace_back("data", Map{{"config.yaml", Yaml::Block{config}}});
  std::vector<Yaml> manifests{rules};
  for (const AutoscalerPlan& autoscaler : autoscalers) manifests.push_back(Hpa(autoscaler, hpa, warnings));
  return manifests;
}

Yaml AdapterValues(std::span<const AutoscalerPlan> autoscalers) {
  return Map{{"rules", Map{{"external", ExternalRules(autoscalers)}}}};
}

}  // namespace foresail
