#pragma once

#include <limits>

#include "series/time.h"

namespace foresail {

// Replicas with less than this share of their capacity are idle: they neither test it nor need help.
inline constexpr double kRealLoad = 0.2;

// What must stay true of a workload: some signal of it, such as a latency, stays at or under a limit.
struct Goal {
  double limit = 1;
  Duration window = std::chrono::minutes(1);  // How long the signal takes to show a change in full.

  bool operator==(const Goal&) const = default;
};

// How a capacity is learnt.
struct SearchSettings {
  double min = 0;  // Known to be safe, so it holds until there is evidence.
  double max = std::numeric_limits<double>::infinity();
  Duration every = std::chrono::hours(4);  // The real load between two rises. All other spans follow from it.
  double share_of_ceiling = 0.9;           // A load that is pinned at its ceiling must ask for more.

  Duration Day() const { return 6 * every; }

  bool operator==(const SearchSettings&) const = default;
};

}  // namespace foresail
