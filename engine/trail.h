#pragma once

#include <vector>

#include "engine/past.h"

namespace foresail {

// A series' load over the recent past, for drawing. Unknown values are gaps.
struct Trail {
  Timestamp start;
  Duration step{};
  std::vector<float> load;

  Timestamp End() const { return start + std::ssize(load) * step; }
};

// The last steps, as they were recorded.
Trail RecentTrail(const Past& past, Duration step, Timestamp now);

// The last day, in means of several steps.
Trail DayTrail(const Past& past, Duration step, Timestamp now);

}  // namespace foresail
