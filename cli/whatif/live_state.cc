#include "cli/whatif/live_state.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "remote_read/prometheus_source.h"
#include "rules/live/learn_once.h"
#include "rules/live/rule_reader.h"
#include "scaling/queueing/notation.h"
#include "scaling/queueing/shared_goal.h"

namespace foresail {
namespace {

Inquiry InquiryOf(const RuleConfig& rule, const LiveSample& sample) {
  Inquiry inquiry{.labels = sample.labels, .question = {.load = sample.load}, .problem = sample.problem};
  if (sample.read_failed) throw std::runtime_error(fmt::format("rule {}: {}", rule.name, sample.problem));
  for (const std::string& missing : sample.unmatched) spdlog::warn("{}: {}", sample.labels.ToString(), missing);
  if (!IsLoad(sample.load)) {
    inquiry.problem = fmt::format("the load is {}; expr must give a finite number that is not negative", sample.load);
  }
  if (!sample.workload) return inquiry;
  const Workload& workload = *sample.workload;
  Question& question = inquiry.question;
  question.slo = workload.slo.value_or(question.slo);
  if (const Policy& policy = *rule.engine.policy; !workload.slo) {
    question.rating = {policy.target_is_capacity ? std::nullopt : std::optional(workload.target),
                       workload.capacity ? workload.capacity : workload.ceiling};
  }
  question.objective = rule.engine.policy->objective;
  question.startup = Seconds(workload.startup.value_or(rule.engine.policy->startup));
  question.min = std::max(1, workload.min);
  question.max = workload.max;
  question.ready = workload.current;
  if (const auto ready = workload.readings.ready)
    question.ready = static_cast<int>(std::min<double>(*ready, kMostReplicas));
  question.busy = workload.readings.busy;
  question.backlog = workload.readings.queue_length;
  return inquiry;
}

std::vector<Inquiry> Read(const RuleConfig& rule, SeriesSource& source, Timestamp now) {
  std::vector<Inquiry> inquiries;
  std::vector<LiveSample> samples = RuleReader(rule, source).ReadLive(now, {});
  LearnOnce(rule, source, now, samples);
  inquiries.reserve(samples.size());
  for (const LiveSample& sample : samples) inquiries.push_back(InquiryOf(rule, sample));
  if (inquiries.empty()) throw InputError(fmt::format("rule {}: {}", rule.name, kNoSeriesProblem));
  return inquiries;
}

// The group's other rules take part with their live loads, and in the order in which `serve` lists them.
void SplitGroupGoal(const Config& config, const RuleConfig& rule, SeriesSource& source, Timestamp now,
                    std::vector<Inquiry>& inquiries) {
  std::vector<Demand> demands;
  std::size_t next = 0;
  for (const std::string& name : rule.goal_sharers) {
    const auto sharer =
        std::find_if(config.rules.begin(), config.rules.end(), [&](const auto& one) { return one.name == name; });
    if (name == rule.name) next = demands.size();
    for (const auto& [labels, question, answer, problem] : name == rule.name ? inquiries : Read(*sharer, source, now)) {
      if (!problem.empty()) {
        throw InputError(fmt::format("rule {}: {}: {}. The group's goal needs all its series; --slo does without it",
                                     name, labels.ToString(), problem));
      }
      if (question.slo.percentile) throw InputError("--percentile: a group's goal is for the mean; give --slo too");
      demands.push_back({question.load, question.slo.service, std::min(question.min, question.max), question.max});
    }
  }
  const double goal = *rule.engine.policy->shared_latency;
  const Split split = SplitLatency(demands, goal);
  for (Inquiry& inquiry : inquiries) {
    inquiry.question.slo.latency = split.latencies[next++];
    if (!split.out_of_reach || inquiry.question.replicas) continue;
    inquiry.problem = fmt::format("the group's goal of {} is out of reach within its rules' max; raise it or them",
                                  FormatLatency(goal));
  }
}

}  // namespace

std::vector<Inquiry> AskAboutLiveState(const Config& config, const RuleConfig& rule, const Overrides& overrides) {
  RuleConfig asked = rule;
  // A query that a flag stands in for need not work.
  if (overrides.service_time && asked.scale && asked.scale->slo) {
    asked.scale->slo->service_time = Setting(*overrides.service_time);
    asked.engine.policy->learns_service_time = false;
  }
  if (overrides.has_goal && asked.engine.policy) asked.engine.policy->search.reset();
  const auto source = ConnectToPrometheus(config.prometheus);
  const Timestamp now = WallClock();
  std::vector<Inquiry> inquiries = Read(asked, *source, now);
  for (Inquiry& inquiry : inquiries) overrides.apply(inquiry.question);
  if (!rule.goal_sharers.empty() && !overrides.has_goal) SplitGroupGoal(config, rule, *source, now, inquiries);
  return inquiries;
}

}  // namespace foresail
