#include "remote_read/startup_meter.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "promql/compose.h"
#include "promql/write.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

constexpr Duration kFirstSpan = 48h;
constexpr Duration kLongestStartup = 30min;  // A pod that took longer was stuck.
constexpr std::size_t kLatestPods = 50;
constexpr std::size_t kMostNamesInSelector = 50;
constexpr std::size_t kSureStem = 50;  // Kubernetes cuts a long name before it adds to it.

std::vector<Matcher> PodsOf(const std::set<WorkloadName>& workloads) {
  std::set<std::string> name_spaces;
  std::set<std::string> stems;
  for (const auto& [name_space, name] : workloads) {
    name_spaces.insert(EscapeRegex(name_space));
    stems.insert(EscapeRegex(name.substr(0, kSureStem)));
  }
  std::vector<Matcher> matchers{{Matcher::Type::kRegex, "namespace", fmt::to_string(fmt::join(name_spaces, "|"))}};
  if (stems.size() <= kMostNamesInSelector)
    matchers.emplace_back(Matcher::Type::kRegex, "pod", fmt::format("({}).+", fmt::join(stems, "|")));
  return matchers;
}

// A ReplicaSet has the name of its Deployment and a hash, unless it stands alone.
std::optional<WorkloadName> OwnerAmong(const std::set<WorkloadName>& workloads, const Labels& pod) {
  WorkloadName owner{std::string(pod.Get("namespace")), std::string(pod.Get("owner_name"))};
  if (pod.Get("owner_kind") == "ReplicaSet" && !workloads.contains(owner))
    owner.name = owner.name.substr(0, owner.name.rfind('-'));
  return workloads.contains(owner) && pod.Get("owner_kind") != "Job" ? std::optional(owner) : std::nullopt;
}

Labels IdentityOf(const Labels& pod) { return pod.Only(std::vector<std::string>{"namespace", "pod", "uid"}); }

}  // namespace

void StartupMeter::Measure(Timestamp now, const std::set<WorkloadName>& workloads, const Read& read) {
  std::erase_if(starts_, [&](const auto& entry) { return !workloads.contains(entry.first); });
  std::set<WorkloadName> known;
  std::set<WorkloadName> fresh;
  for (const WorkloadName& workload : workloads) (starts_.contains(workload) ? known : fresh).insert(workload);
  const Duration unread = std::clamp<Duration>(now - measured_, 0s, kFirstSpan);
  ReadPods(now, std::chrono::ceil<std::chrono::minutes>(unread + kLongestStartup), known, read);
  ReadPods(now, kFirstSpan, fresh, read);
  measured_ = now;
}

void StartupMeter::ReadPods(Timestamp now, Duration span, const std::set<WorkloadName>& workloads, const Read& read) {
  if (workloads.empty()) return;
  // The least of a pod's ready times is its first.
  const auto least = [&, pods = PodsOf(workloads)](std::string_view metric) {
    return read(fmt::format("min by (namespace, pod, uid, owner_kind, owner_name) (min_over_time({}[{}]))",
                            Selector(metric, pods), FormatDuration(span)));
  };
  const auto by_pod = [](const std::vector<GridSeries>& times) {
    std::map<Labels, double> values;
    for (const GridSeries& time : times) values.emplace(IdentityOf(time.labels), time.values.front());
    return values;
  };
  const auto readied = by_pod(least("kube_pod_status_ready_time"));
  const auto created = by_pod(least("kube_pod_created"));
  const std::vector<GridSeries> owners = least("kube_pod_owner");

  for (const WorkloadName& workload : workloads) starts_.try_emplace(workload);
  for (const GridSeries& owner : owners) {
    const std::optional<WorkloadName> workload = OwnerAmong(workloads, owner.labels);
    const auto made = created.find(IdentityOf(owner.labels));
    const auto ready = readied.find(IdentityOf(owner.labels));
    if (!workload || made == created.end() || ready == readied.end()) continue;
    const Start start{ready->second - made->second, made->second >= UnixSeconds(now - span)};
    if (!(start.seconds >= 0 && start.seconds < Seconds(kLongestStartup))) continue;
    Starts& starts = starts_.at(*workload);
    starts.try_emplace({made->second, std::string(owner.labels.Get("pod"))}, start);
    if (starts.size() > kLatestPods) starts.erase(starts.begin());
  }
}

std::optional<Duration> StartupMeter::Of(const WorkloadName& workload, double share) const {
  const auto found = starts_.find(workload);
  if (found == starts_.end() || found->second.empty()) return std::nullopt;
  std::vector<double> seen;
  std::vector<double> unseen;
  for (const auto& [pod, start] : found->second) (start.was_seen ? seen : unseen).push_back(start.seconds);
  std::vector<double>& seconds = seen.empty() ? unseen : seen;
  std::ranges::sort(seconds);
  if (seen.empty()) share = std::min(share, 0.5);
  const auto rank = static_cast<std::size_t>(std::ceil(share * static_cast<double>(seconds.size())));
  return std::chrono::seconds(std::lround(seconds[rank - 1]));
}

}  // namespace foresail
