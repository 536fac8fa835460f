#pragma once

#include <cstdint>

#include "placement/plan.h"

namespace foresail::placement {

// Divides each slot's load between its instances. Load that does not fit is spread by capacity.
Plan PlaceShares(const Problem& problem, std::uint64_t seed);

// `present` without what is down, unless a new plan has at least `min_gain` less excess or, with no more, a fit that
// is so much better.
Plan Replan(const Problem& problem, const Plan& present, double min_gain, std::uint64_t seed);

}  // namespace foresail::placement
