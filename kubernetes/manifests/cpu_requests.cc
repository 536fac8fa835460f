#include "kubernetes/manifests/cpu_requests.h"

namespace foresail {
namespace {

constexpr std::size_t kMostPods = 100'000;
constexpr std::string_view kAdvice =
    "the CPU backstop needs one on every container, so check that yourself, or pass --cpu-backstop 0";

// The pods of one namespace.
struct Pods {
  std::vector<Labels> owners;                       // `pod`, `owner_kind` and `owner_name`.
  std::map<std::string, std::string> lack_request;  // For a pod, such a container. Empty if its name is unknown.
};

std::vector<Labels> ReadLabels(const std::string& query, const std::string& name_space, SeriesSource& source) {
  const std::string expr = fmt::format(fmt::runtime(query), fmt::arg("here", "namespace=" + QuotePromql(name_space)));
  std::vector<Labels> found;
  for (GridSeries& series : source.Read({expr, {WallClock(), std::chrono::seconds(1), 1}, kMostPods}, {})) {
    found.push_back(std::move(series.labels));
  }
  return found;
}

Pods ReadPods(const std::string& name_space, SeriesSource& source) {
  const std::string owners = R"(count by (pod, owner_kind, owner_name) (kube_pod_owner{{{here}}})
    unless on (pod) kube_pod_status_phase{{{here}, phase=~"Failed|Succeeded"}} == 1)";
  // Native sidecars count, and other init containers do not. The last line needs no list of containers.
  const std::string lacking = R"(count by (pod, container) (
      (kube_pod_container_info{{{here}}} or kube_pod_container_resource_requests{{{here}}})
      unless on (pod, container) kube_pod_container_resource_requests{{{here}, resource="cpu"}} > 0)
    or count by (pod, container) (
      kube_pod_init_container_info{{{here}, restart_policy="Always"}}
      unless on (pod, container) kube_pod_init_container_resource_requests{{{here}, resource="cpu"}} > 0)
    or on (pod) count by (pod) (
      kube_pod_owner{{{here}}} unless on (pod) kube_pod_container_resource_requests{{{here}, resource="cpu"}}))";
  Pods pods{.owners = ReadLabels(owners, name_space, source)};
  for (const Labels& labels : ReadLabels(lacking, name_space, source)) {
    pods.lack_request.emplace(labels.Get("pod"), labels.Get("container"));
  }
  return pods;
}

// A Deployment or a Rollout owns its pods through ReplicaSets that are named NAME-HASH.
bool IsOwnedBy(const Labels& pod, const ScaleTarget& target) {
  const std::string_view kind = pod.Get("owner_kind");
  const std::string_view name = pod.Get("owner_name");
  if (kind == target.kind.name) return name == target.name;
  return kind == "ReplicaSet" && target.kind.name != "StatefulSet" && name.substr(0, name.rfind('-')) == target.name;
}

void Check(AutoscalerPlan& autoscaler, const Pods& pods, WithoutRequest action, Warnings& warnings) {
  const std::string workload = autoscaler.target.ToString();
  bool has_pods = false;
  for (const Labels& pod : pods.owners) {
    if (!IsOwnedBy(pod, autoscaler.target)) continue;
    has_pods = true;
    const auto lacking = pods.lack_request.find(std::string(pod.Get("pod")));
    if (lacking == pods.lack_request.end()) continue;
    const auto& [name, container] = *lacking;
    const bool keep = action == WithoutRequest::kKeep;
    warnings.Add("{}: {}pod {} has no CPU request, so {}", workload,
                 container.empty() ? "" : fmt::format("container {} of ", container), name,
                 keep ? "KEDA will refuse the CPU backstop, and an HPA will not scale down; add the request first"
                      : "the CPU backstop is left out, and nothing scales up while Prometheus is down; add the "
                        "request, and generate again");
    if (!keep) autoscaler.cpu_backstop_percent = 0;
    return;
  }
  if (!has_pods) warnings.Add("{}: kube-state-metrics shows no pod, so no CPU request either; {}", workload, kAdvice);
}

}  // namespace

void CheckCpuRequests(std::span<AutoscalerPlan> autoscalers, WithoutRequest action, SeriesSource& source,
                      Warnings& warnings) try {
  std::map<std::string, Pods> by_namespace;
  for (AutoscalerPlan& autoscaler : autoscalers) {
    if (autoscaler.cpu_backstop_percent == 0) continue;
    const auto [pods, is_new] = by_namespace.try_emplace(autoscaler.target.name_space);
    if (is_new) pods->second = ReadPods(pods->first, source);
    Check(autoscaler, pods->second, action, warnings);
  }
} catch (const ReadError& error) {
  warnings.Add("no CPU request can be looked up ({}); {}", error.what(), kAdvice);
}

}  // namespace foresail
