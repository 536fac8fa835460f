#pragma once

#include <algorithm>
#include <optional>

#include "series/time.h"

namespace foresail {

// A load over this many times the usual peak is a surge, if it is real. A fivefold step at the peak, with noise, is
// not.
inline constexpr double kSurge = 6;

// Tells a real surge from a wrong sample, such as a counter that seems to reset: only the surge lasts.
class Confirmation {
 public:
  // Takes each load in turn, and returns whether to believe it. One above the ceiling is believed once that has gone on
  // for `wait`.
  bool Believes(Timestamp time, double load, double usual_peak, Duration wait);

  // A wrong sample may come during a surge, too.
  double Ceiling(double usual_peak) const { return kSurge * std::max(usual_peak, surge_); }

  void Persist(auto& archive) { archive(surge_, last_above_, above_for_); }

 private:
  double surge_ = 0;  // The last load, if it was one that is believed.
  std::optional<Timestamp> last_above_;
  Duration above_for_{};
};

}  // namespace foresail
