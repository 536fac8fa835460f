#include "kubernetes/import/pod_series.h"

#include <fmt/format.h>

#include "promql/compose.h"
#include "promql/write.h"

namespace foresail {
namespace {

using enum Matcher::Type;

// Kubernetes cuts the stem of a pod's name here, before it adds five characters.
constexpr std::size_t kLongestStem = 58;

// A pod that fails its probe is still an old pod for this long.
constexpr Duration kUnreadyCountsFor = std::chrono::minutes(15);

}  // namespace

std::string PodNames(const ScaleTarget& target) {
  if (target.kind.name == "StatefulSet") return EscapeRegex(target.name) + "-[0-9]+";
  if (target.name.size() >= kLongestStem) return EscapeRegex(target.name.substr(0, kLongestStem)) + "[^-]+";
  return EscapeRegex(target.name) + "-[^-]+(-[^-]+)?";
}

std::string ByPod(const std::string& containers) {
  return fmt::format("sum by (namespace, pod) (max by (namespace, pod, container) ({}))", containers);
}

std::vector<Matcher> PodSeries::With(std::initializer_list<Matcher> more) const {
  std::vector<Matcher> all = matchers;
  all.insert(all.end(), more);
  return all;
}

std::vector<Matcher> PodSeries::Containers(const std::string& container) const {
  return With({container.empty() ? Matcher(kNotRegex, "container", "|POD") : Matcher(kEqual, "container", container)});
}

std::vector<Matcher> PodSeries::CpuCounters(const std::string& container) const {
  std::vector<Matcher> counters = Containers(container);
  counters.emplace_back(kEqual, std::string(kMetricNameLabel), "container_cpu_usage_seconds_total");
  return counters;
}

std::string PodSeries::Ready() const {
  return Selector("kube_pod_status_ready", With({{kEqual, "condition", "true"}}));
}

CpuTerms PodSeries::Cpu(const std::string& container, Duration range, Duration warm_up) const {
  return {fmt::format("rate({}[{}])", WriteSelector(CpuCounters(container)), FormatDuration(range)),
          fmt::format("max_over_time({}[{}] offset {}) == 1", Ready(), FormatDuration(kUnreadyCountsFor),
                      FormatDuration(range + warm_up)),
          FormatDuration(range)};
}

// Native sidecars are init containers that keep running. The others do not count.
std::string PodSeries::Amounts(std::string_view amounts, const ResourceUsage& usage) const {
  const auto of = [&](std::string_view containers) {
    const std::string name = fmt::format("kube_pod_{}_resource_{}", containers, amounts);
    std::vector<Matcher> selector = With({{name.ends_with(')') ? kRegex : kEqual, std::string(kMetricNameLabel), name},
                                          {kEqual, "resource", std::string(NameOf(usage.resource))}});
    if (!usage.container.empty()) selector.emplace_back(kEqual, "container", usage.container);
    return WriteSelector(selector);
  };
  const std::string sidecars = Selector("kube_pod_init_container_info", With({{kEqual, "restart_policy", "Always"}}));
  const std::string containers = fmt::format("\n    {}\n    or {}\n      and on (pod, container) {}\n  ",
                                             of("container"), of("init_container"), sidecars);
  return ByPod(containers);
}

}  // namespace foresail
