#include "rules/live/startups.h"

#include <fmt/format.h>

#include "remote_read/source.h"
#include "rules/config/workload_path.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

constexpr Duration kMeasureEvery = 15min;
constexpr std::array kWorkloadLabels{"deployment", "statefulset", "replicaset", "rollout", "workload"};

}  // namespace

std::optional<WorkloadName> Startups::WorkloadOf(const Labels& load) const {
  if (const auto path = SplitWorkloadPath(rule_.scale->names.workload))
    return WorkloadName{path->name_space, path->name};
  for (const char* label : kWorkloadLabels) {
    WorkloadName workload{std::string(load.Get("namespace")), std::string(load.Get(label))};
    if (!workload.name_space.empty() && !workload.name.empty()) return workload;
  }
  return std::nullopt;
}

void Startups::Measure(Timestamp now, std::span<const LiveSample> samples, const StartupMeter::Read& read) {
  asked_ = now;
  for (const LiveSample& sample : samples) {
    if (const std::optional<WorkloadName> workload = WorkloadOf(sample.labels)) last_seen_[*workload] = now;
  }
  std::erase_if(last_seen_, [&](const auto& entry) { return entry.second < now - kForgetAfter; });
  std::set<WorkloadName> workloads;
  for (const auto& [workload, time] : last_seen_) workloads.insert(workload);
  try {
    meter_.Measure(now, workloads, read);
    failure_.clear();
  } catch (const ReadError& error) {
    failure_ = error.what();
  }
}

void Startups::Attach(Timestamp now, std::span<LiveSample> samples, const StartupMeter::Read& read) {
  if (std::chrono::abs(now - asked_) >= kMeasureEvery) Measure(now, samples, read);
  for (LiveSample& sample : samples) {
    if (!sample.workload) continue;
    const std::optional<WorkloadName> workload = WorkloadOf(sample.labels);
    if (workload) sample.workload->startup = meter_.Of(*workload);
    if (sample.workload->startup) continue;
    sample.notes.push_back(fmt::format("the startup of {} is taken to be {}, because {}", sample.labels.ToString(),
                                       FormatDuration(rule_.engine.policy->startup), WhyUnknown(workload)));
  }
}

std::string Startups::WhyUnknown(const std::optional<WorkloadName>& workload) const {
  if (!workload) return "its workload is not known; set workload, or keep the labels namespace and deployment in expr";
  if (!failure_.empty()) return "it could not be measured: " + failure_;
  return fmt::format(
      "kube_pod_status_ready_time shows no pod of {}/{} that was ready within 30m; it needs kube-state-metrics 2.8",
      workload->name_space, workload->name);
}

void FitStartupToHorizon(const RuleConfig& rule, LiveSample& sample) {
  const Duration longest = rule.engine.horizon - rule.engine.policy->delay;
  if (!sample.workload || sample.workload->startup <= longest) return;
  sample.notes.push_back(
      fmt::format("the startup of {} is {}, but counts as {}, so its pods may come late; raise horizon to {}",
                  sample.labels.ToString(), FormatDuration(*sample.workload->startup), FormatDuration(longest),
                  FormatDuration(StepsIn(*sample.workload->startup + rule.engine.policy->delay, rule.engine.step) *
                                 rule.engine.step)));
  sample.workload->startup = longest;
}

}  // namespace foresail
