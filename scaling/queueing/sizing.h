#pragma once

#include "scaling/queueing/slo.h"

namespace foresail {

// More than any workload may have: what a goal that is out of reach needs.
inline constexpr int kOutOfReach = kMostReplicas + 1;

bool Suffices(int replicas, double load, const Slo& slo);

// The fewest replicas that meet the goal, or kOutOfReach. No load needs none.
int FewestReplicas(double load, const Slo& slo);

// The same within [min, max], found as Fé et al. do: each round solves several candidates side by side, and keeps the
// stretch between the last that fails and the first that does not.
int SearchReplicas(double load, const Slo& slo, int min, int max);

// The greatest load at which `replicas` meet the goal.
double BreakingLoad(int replicas, const Slo& slo);

}  // namespace foresail
