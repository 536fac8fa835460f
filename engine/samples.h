#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>

#include "scaling/policy.h"
#include "scaling/queueing/shared_goal.h"
#include "series/series.h"

namespace foresail {

// No load is negative, and one past this would overflow the models' arithmetic.
constexpr bool IsLoad(double value) { return value >= 0 && value <= 1e18; }
constexpr bool IsInput(double value) { return IsLoad(value) || IsLoad(-value); }

// An infinite one, as of errors over no successes, is over any limit. What is negative is a gap.
constexpr double AsSignal(double value) { return value >= 0 ? std::min(value, 1e18) : kGap; }

// A step's value: the mean of those that are valid, or a gap.
constexpr double MeanOfValid(std::span<const double> values, bool (*is_valid)(double)) {
  double sum = 0;
  int count = 0;
  for (const double value : values) {
    if (!is_valid(value)) continue;
    sum += value;
    ++count;
  }
  return count > 0 ? sum / count : kGap;
}

// One series over one step. Values that fail IsLoad or IsInput are gaps.
struct StepSample {
  double load = kGap;
  std::span<const double> inputs;  // As many as the settings say.
  bool healthy = true;
  std::span<const double> instants;  // The evenly spaced loads that `load` is the mean of, where they are known.
  double terms = kGap;  // The fewest series that the load was a sum of, where that is known. So are the next five.
  double replicas = kGap;
  double ready = kGap;
  double signal = kGap;  // What a goal limits, or the latency from which a service time is learnt.
  double max = kGap;
  double ceiling = kGap;
  bool pinned = false;  // The load was at its ceiling, so this is an estimate of the demand.
};

// A rule's part of a goal that it shares.
struct GoalShare {
  std::optional<Split> split;  // Of its own demands. Absent until every other rule's have been known.
  bool fresh = true;           // All the demands are up to date.
};

// One series now.
struct LiveSample {
  Labels labels;
  double load = kGap;
  std::optional<Workload> workload;    // If its policy learns, a PodLearner must complete it.
  std::string problem;                 // Why a rule with a policy has no workload for it.
  bool read_failed = false;            // The problem may pass, so the last workload stands for a while.
  std::vector<std::string> unmatched;  // Why readings are missing, which the workload does without.
  std::vector<std::string> notes;      // The same for a ceiling or a start-up time, which have a stand-in.
  Duration lag{};                      // The load is that of this long ago, as later samples have yet to come.
  bool stalled = false;                // No new sample has come when one was due.
  bool starved = false;                // Some of its terms are scraped too seldom to have a rate.
  double terms = kGap;                 // How many series the load is a sum of.
  double earlier_load = kGap;          // On a first read: the load from before any wrong sample that shows now.
};

}  // namespace foresail
