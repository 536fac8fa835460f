#pragma once

#include <span>
#include <vector>

#include "series/time.h"

// A load such as CPU use cannot pass a ceiling on each ready replica. While it is pinned there, it only tells that the
// demand is that much or more.
namespace foresail {

// The load is a mean over some time, in which the count of ready replicas was between these two. One that is well
// above the ceiling shows that there is none.
bool IsPinned(double load, double ceiling, double fewest_ready, double most_ready);

// The first load after a pinned spell shows what the demand was, in this much of the spell's end.
inline constexpr Duration kLongestLift = std::chrono::minutes(30);

// For each step, the load that it is lifted to, or 0.
std::vector<double> LiftsOf(std::span<const double> loads, const std::vector<bool>& pinned, Duration step);

}  // namespace foresail
