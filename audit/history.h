#pragma once

#include "audit/finding.h"
#include "kubernetes/import/own_hpa.h"
#include "simulation/replay/replay.h"

namespace foresail::audit {

// Rules as `serve` would read them. The items have their names.
std::vector<RuleConfig> Parsed(const Yaml::List& rules);

// One workload's past, as its rule sees it.
struct WorkloadHistory {
  RuleConfig rule;
  Recording recording;
  Labels labels;
  Workload workload;  // As of its end.

  ReplayedLoad Recent() const;

  double MeanLoadSince(Timestamp time) const;

  // The load on each ready replica that only a hundredth of the steps passed.
  double HighestUsualLoad() const;

  // What the rule would have learnt by `time`, or failing that by the end.
  std::optional<CapacityFinding> CapacityBy(Timestamp time) const;
};

// Throws ReadError, or InputError with the reason if the rule has no load or lacks a setting.
WorkloadHistory ReadHistory(const ScaleTarget& target, const ProposedRule& rule, SeriesSource& source,
                            const Presence& presence);

Score ScoreOf(const Run& run);

}  // namespace foresail::audit
