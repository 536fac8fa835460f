#include "scaling/signals/bursts.h"

namespace foresail {

bool Bursts::See(Timestamp now, bool rising, double load_before) {
  constexpr Duration kShownFor = std::chrono::minutes(1);
  constexpr Duration kRememberedFor = std::chrono::hours(1);
  std::erase_if(bursts_, [&](const Burst& burst) { return burst.last_seen < now - kRememberedFor; });
  const bool shown = !bursts_.empty() && now - bursts_.back().last_seen <= kShownFor;
  if (rising && shown) bursts_.back().last_seen = now;
  if (rising && !shown) bursts_.push_back({now, now, load_before});
  return rising || shown;
}

}  // namespace foresail
