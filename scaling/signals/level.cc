#include "scaling/signals/level.h"

#include <algorithm>
#include <cmath>

namespace foresail {
namespace {

using namespace std::chrono_literals;

constexpr Duration kQuickMemory = 10min;
constexpr Duration kSlowMemory = 20min;
constexpr Duration kLongestDip = 3min;

}  // namespace

void LoadLevel::See(const Observation& seen) {
  if (!time_) quick_ = slow_ = seen.load;
  const Duration elapsed = std::chrono::abs(seen.now - time_.value_or(seen.now));
  time_ = seen.now;
  const auto smooth = [&](double value, double smoothed, Duration memory) {
    return std::lerp(value, smoothed, std::exp(-Seconds(elapsed) / Seconds(memory)));
  };
  // A short dip is no fall, however deep.
  if (seen.load >= quick_ * (1 - std::clamp(2 * noise_, 0.1, 0.9))) last_level_time_ = seen.now;
  const bool in_dip = seen.now > last_level_time_;
  const double load = in_dip && seen.now <= last_level_time_ + kLongestDip ? quick_ : seen.load;
  quick_ = smooth(load, quick_, kQuickMemory);
  slow_ = smooth(load, slow_, kSlowMemory);
  if (!seen.forecast || in_dip) return;
  const Band& next = seen.forecast->bands.front();
  if (next.p50 > 0) noise_ = smooth(std::min(next.p90 / next.p50 - 1, 1.0F), noise_, kSlowMemory);
}

}  // namespace foresail
