#pragma once

#include "placement/search.h"

namespace foresail::placement {

inline constexpr int kEvaluations = 50'000;

// The fish swarm, and then a local search from its answer.
void RunDefaultSearch(Search& search);

// Tries each choice once, if there are no more of them than evaluations left. Returns whether it did.
bool TryAll(Search& search);

struct Solution {
  Plan plan;
  bool exact = false;  // No choice is better.
};

// One instance for each slot: the best, if there are few enough choices, and else what the default search finds.
Solution ChooseInstances(const Problem& problem, std::uint64_t seed);

}  // namespace foresail::placement
