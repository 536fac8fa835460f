#include "exporter/status/trouble.h"

#include <fmt/format.h>

#include <algorithm>

#include "scaling/explanation.h"

namespace foresail {
namespace {

using enum Trouble::Kind;

void AddDoubts(const Belief& belief, std::vector<Trouble>& troubles) {
  const auto add = [&](Doubt doubt, std::string sentence) {
    if (belief.Has(doubt)) troubles.push_back({kInDoubt, std::move(sentence)});
  };
  add(Doubt::kStalled, "Its samples have stopped coming.");
  add(Doubt::kMissingInputs, "Some of the series that its load is a sum of have gone missing.");
  add(Doubt::kUnconfirmed, "Its load is far above its usual peak, and may be a wrong sample.");
  add(Doubt::kNotTotal, belief.not_total);
}

void AddDecisionTroubles(const Policy& policy, const SeriesStatus& series, std::vector<Trouble>& troubles) {
  const Workload& workload = *series.workload;
  const Decision& decision = *series.decision;
  const int needed = decision.proposal.unbounded;
  const std::optional<double> signal = workload.readings.signal;
  if (policy.goal && signal > policy.goal->limit) {
    troubles.push_back({kGoalBroken, fmt::format("Its goal is at {}, over the limit of {}.", FormatLoad(*signal),
                                                 FormatLoad(policy.goal->limit))});
  }
  // A count that is fixed is always at its maximum.
  if (series.desired >= workload.max && (workload.min < workload.max || needed > workload.max)) {
    troubles.push_back({kAtMax, needed > workload.max
                                    ? fmt::format("It needs {} replicas, and max is {}.", needed, workload.max)
                                    : fmt::format("It is at its max of {}, and cannot grow.", workload.max)});
  }
  if (!workload.healthy) troubles.push_back({kUnhealthy, "healthy is not 1, so nothing scales down or is learnt."});
  if (decision.cause == Cause::kIncident) troubles.push_back({kIncident, series.explanation});
  if (decision.cause == Cause::kPinned || decision.cause == Cause::kImpaired)
    troubles.push_back({kInDoubt, series.explanation});
  if (decision.proposal.out_of_reach) {
    troubles.push_back({kOutOfReach, "No count up to max meets its latency goal."});
  } else if (decision.tuning && decision.tuning->shortfall) {
    troubles.push_back({kOutOfReach, Explain(policy, *decision.tuning->shortfall)});
  }
}

}  // namespace

std::vector<Trouble> TroublesOf(const RuleSnapshot& rule) {
  constexpr std::size_t kMostWarnings = 20;
  std::vector<Trouble> troubles;
  if (!rule.problem.empty()) troubles.push_back({kRuleFailing, rule.problem});
  for (const std::string& warning : std::span(rule.warnings).first(std::min(rule.warnings.size(), kMostWarnings)))
    troubles.push_back({kRuleWarning, warning});
  return troubles;
}

std::vector<Trouble> TroublesOf(const RuleConfig& rule, const SeriesStatus& series) {
  std::vector<Trouble> troubles;
  if (series.state == State::kStale) troubles.push_back({kStale, series.reason});
  if (rule.scale && !series.desired && !series.awaits_history) troubles.push_back({kNoCount, series.explanation});
  AddDoubts(series.belief, troubles);
  if (series.decision) AddDecisionTroubles(rule.engine.policy.value_or(Policy{}), series, troubles);
  for (const std::string& unmatched : series.unmatched) troubles.push_back({kReadingMissing, unmatched});
  std::ranges::stable_sort(troubles, {}, &Trouble::kind);
  return troubles;
}

}  // namespace foresail
