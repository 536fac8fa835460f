#include "kubernetes/import/pods.h"

#include <array>

#include "promql/compose.h"
#include "promql/write.h"
#include "remote_read/startup_meter.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;
using enum Matcher::Type;

// Each pod counts for its own use, unless it is new: start-up inflates that. A new pod counts for what a settled one
// uses, over the share of the range in which it was ready, and never for more than it did use. So does a ready pod
// whose kubelet was not scraped. With no settled pod that is ready, the load is unknown.
constexpr std::string_view kCpuUsage = R"(sum by (namespace) (
  min by (namespace, pod) (
    {pod_cpu}
    or (
      sum_over_time({ready}[{range}])
      unless on (pod) ({cpu}
        and on (pod) {settled})
    ) * on () group_left () (
      avg(
        {pod_cpu}
        and on (pod) {settled}
        and on (pod) {ready} == 1{only_owned_inner}
      ) / max(count_over_time({ready}[{range}]))
    )
  ){only_owned}
) and on () (
  {ready} == 1
  and on (pod) {settled}{only_owned}
))";

// A Deployment owns its pods through ReplicaSets, which have its name and a hash. A custom kind may do either.
std::array<Matcher, 2> Owner(const ScaleTarget& target) {
  const std::string name = EscapeRegex(target.name);
  if (target.kind.name == "Deployment" || target.kind.name == "Rollout") {
    return {{{kEqual, "owner_kind", "ReplicaSet"}, {kRegex, "owner_name", name + "-[^-]+"}}};
  }
  if (SpecReplicasOf(target)) return {{{kEqual, "owner_kind", target.kind.name}, {kEqual, "owner_name", target.name}}};
  return {{{kRegex, "owner_kind", "ReplicaSet|StatefulSet|" + target.kind.name},
           {kRegex, "owner_name", name + "(-[^-]+)?"}}};
}

}  // namespace

PodQueries::PodQueries(ScaleTarget target, Lookup& lookup)
    : target_(std::move(target)),
      lookup_(lookup),
      series_{{{kEqual, "namespace", target_.name_space}, {kRegex, "pod", PodNames(target_)}}} {
  const bool shows_no_owners = lookup_.has_server() && !lookup_.MayHave(Selector("kube_pod_owner", matchers())) &&
                               lookup_.MayHave(Selector("", matchers()));
  if (shows_no_owners) return;
  const auto [kind, name] = Owner(target_);
  // A pod's use outlasts its owner by the range of a rate.
  only_owned_ =
      fmt::format("and on (pod) last_over_time({}[5m])", Selector("kube_pod_owner", series_.With({kind, name})));
}

std::string PodQueries::OnlyOwned(int indent) const {
  return only_owned_.empty() ? "" : '\n' + std::string(indent, ' ') + only_owned_;
}

std::string PodQueries::Named(const std::string& total) const {
  return WithLabels(total, {{LabelOfKind(target_.kind), target_.name}});
}

std::string PodQueries::Total(const std::string& series) const {
  return Named(fmt::format("sum by (namespace) (\n  {}{}\n)", series, OnlyOwned()));
}

std::string PodQueries::CpuUsage(const std::string& container, Duration warm_up) const {
  const CpuTerms terms = series_.Cpu(container, lookup_.RateRange(series_.CpuCounters(container)), warm_up);
  return Named(fmt::format(kCpuUsage, fmt::arg("cpu", terms.of_containers),
                           fmt::arg("pod_cpu", ByPod(terms.of_containers)), fmt::arg("ready", series_.Ready()),
                           fmt::arg("settled", terms.settled), fmt::arg("range", terms.range),
                           fmt::arg("only_owned", OnlyOwned()), fmt::arg("only_owned_inner", OnlyOwned(8))));
}

std::string PodQueries::MemoryUsage(const std::string& container) const {
  return Total(ByPod(Selector("container_memory_working_set_bytes", series_.Containers(container))));
}

std::string PodQueries::MeanOfContainers(std::string_view amounts, const ResourceUsage& usage) const {
  return fmt::format("avg by (namespace) (\n  {}{}\n)", series_.Amounts(amounts, usage), OnlyOwned());
}

std::string PodQueries::Request(const ResourceUsage& usage) const {
  return PodLevelRequest(usage).value_or(MeanOfContainers("requests", usage));
}

// Only the scheduler exports a request that is made for the pod as a whole. Its figure is otherwise that of the
// containers, or more while an init container runs.
std::optional<std::string> PodQueries::PodLevelRequest(const ResourceUsage& usage) const {
  if (!usage.container.empty()) return std::nullopt;
  const std::vector<Matcher> selector = series_.With({{kEqual, "resource", std::string(NameOf(usage.resource))}});
  const std::string scheduled = fmt::format("avg by (namespace) (\n  max by (namespace, pod) ({}){}\n)",
                                            Selector("kube_pod_resource_request", selector), OnlyOwned());
  const std::optional<double> whole = lookup_.Value(scheduled);
  if (!whole) return std::nullopt;
  const std::string at_start =
      fmt::format("max({})", ByPod(Selector("kube_pod_init_container_resource_requests", selector)));
  const double parts =
      std::max(lookup_.Value(MeanOfContainers("requests", usage)), lookup_.Value(at_start)).value_or(0);
  return *whole > 1.01 * parts ? std::optional(scheduled) : std::nullopt;
}

std::string PodQueries::CpuCeiling(const std::string& container) const {
  const ResourceUsage usage{Resource::kCpu, container};
  return PodLevelRequest(usage).value_or(MeanOfContainers("(requests|limits)", usage));
}

// kube-state-metrics knows no custom kind, but it knows what the HPA asks of one.
std::optional<std::string> PodQueries::Replicas() const {
  if (std::optional<std::string> replicas = SpecReplicasOf(target_)) return replicas;
  const Selection scaling_it{{"namespace", target_.name_space},
                             {"scaletargetref_kind", target_.kind.name},
                             {"scaletargetref_name", target_.name}};
  return lookup_.FirstFound(std::array{fmt::format(
      "{} and on (horizontalpodautoscaler) {}",
      Selector("kube_horizontalpodautoscaler_status_desired_replicas", Selection{{"namespace", target_.name_space}}),
      Selector("kube_horizontalpodautoscaler_info", scaling_it))});
}

std::optional<std::string> PodQueries::ReadyReplicas() const {
  std::vector<std::string> counts;
  if (const std::optional<std::string> ready = ReadyReplicasOf(target_)) counts.push_back(*ready);
  counts.push_back(fmt::format("sum by (namespace) (max by (namespace, pod) ({}) {})", series_.Ready(), only_owned_));
  return lookup_.FirstFound(counts);
}

std::optional<PodQueries::Startups> PodQueries::Startup() const {
  const WorkloadName workload{target_.name_space, target_.name};
  StartupMeter meter;
  meter.Measure(WallClock(), {workload}, [&](const std::string& expr) { return lookup_.History(expr, 0s, 1s); });
  if (!meter.Of(workload)) return std::nullopt;
  return Startups{*meter.Of(workload, 1 - StartupMeter::kMostPods), *meter.Of(workload)};
}

}  // namespace foresail
