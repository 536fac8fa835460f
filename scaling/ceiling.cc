#include "scaling/ceiling.h"

#include <algorithm>
#include <cmath>

namespace foresail {

bool IsPinned(double load, double ceiling, double fewest_ready, double most_ready) {
  return load > 0 && load >= 0.95 * ceiling * fewest_ready && load <= 1.1 * ceiling * most_ready;
}

std::vector<double> LiftsOf(std::span<const double> loads, const std::vector<bool>& pinned, Duration step) {
  std::vector<double> lifts(loads.size());
  const auto reach = static_cast<std::size_t>(StepsIn(kLongestLift, step));
  for (std::size_t after = 1; after < loads.size(); ++after) {
    if (pinned[after] || std::isnan(loads[after])) continue;
    for (std::size_t back = 1; back <= std::min(after, reach) && pinned[after - back]; ++back) {
      lifts[after - back] = loads[after];
    }
  }
  return lifts;
}

}  // namespace foresail
