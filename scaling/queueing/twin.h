#pragma once

#include "scaling/queueing/net/budget.h"
#include "scaling/queueing/slo.h"

namespace foresail {

// What the twin makes of a deployment as it is now. Whatever it cannot tell is absent.
struct Twin {
  int replicas = 0;
  double throughput = 0;
  double utilisation = 0;
  // An overloaded deployment has no steady state, so these three then need its queue's length.
  std::optional<double> jobs;
  std::optional<double> response_time;
  std::optional<double> latency;        // The mean or the percentile, as in the goal.
  std::optional<double> latency_error;  // Against the one observed, as a share of that.
  double breaking_load = 0;
  std::optional<double> drain_seconds;  // See TimeToDrain.
};

// `replicas` stands in if the readings do not say how many pods are ready.
Twin Synchronise(double load, const Slo& slo, const Readings& readings, int replicas);

// What a live evaluation may spend on TimeToDrain: about 25 ms.
inline constexpr double kLiveDrainBudget = 1e8;

// How long a backlog that breaks the goal lasts, if `desired` pods serve `startup` seconds from now. Absent if there is
// no such backlog, if they would never meet the goal, or past the budget.
std::optional<double> TimeToDrain(double load, const Slo& slo, const Readings& readings, int ready, int desired,
                                  double startup, Budget& budget);

// The load to size for: the live one, and enough beside it to clear in a minute any backlog that breaks the goal.
double LoadWithBacklog(double load, const Slo& slo, const Readings& readings);

}  // namespace foresail
