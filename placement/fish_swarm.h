#pragma once

#include "placement/search.h"

namespace foresail::placement {

// The paper gives no size for its swarm or for its rivals'.
inline constexpr std::size_t kPopulation = 30;

// The improved artificial fish swarm of Yang, Li and Fan (2025), with their settings. It ends with the first fish's
// move that leaves no more than `evaluations_to_leave`.
void RunFishSwarm(Search& search, int evaluations_to_leave = 0);

}  // namespace foresail::placement
