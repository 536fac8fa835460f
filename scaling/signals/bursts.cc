#include "scaling/signals/bursts.h"

#include <algorithm>
#include <cmath>

namespace foresail {

bool Bursts::See(Timestamp now, bool rising, double load) {
  constexpr Duration kShownFor = std::chrono::minutes(1);
  constexpr Duration kRememberedFor = std::chrono::hours(1);
  constexpr Duration kLevelMemory = std::chrono::minutes(10);
  std::erase_if(bursts_, [&](const Burst& burst) { return burst.last_seen < now - kRememberedFor; });
  const bool shown = !bursts_.empty() && now - bursts_.back().last_seen <= kShownFor;
  if (rising && shown) bursts_.back().last_seen = now;
  // A rise from a trough of the noise must not pass that trough off as the level before.
  if (rising && !shown) bursts_.push_back({now, now, std::max(load_, level_)});

  level_ = time_ ? std::lerp(load, level_, std::exp(-Seconds(std::chrono::abs(now - *time_)) / Seconds(kLevelMemory)))
                 : load;
  time_ = now;
  load_ = load;
  return rising || shown;
}

}  // namespace foresail
