#pragma once

#include <optional>
#include <vector>

#include "series/time.h"

namespace foresail {

// The loads that replicas have really carried, on each of the last two weeks' days that had any.
class DailyPeaks {
 public:
  // One step's load on each replica. A day's level is the load that it reached for a 72nd of its length: 20 minutes.
  void Add(Timestamp time, double load, Duration step, Duration day);

  // The level that was reached on this share of the days, and on two at least.
  std::optional<double> ReachedOn(double share_of_days) const;

  // The highest load that was reached for a few steps, today or on the last day.
  double Touched() const;

  void Persist(auto& archive) { archive(day_began_, today_, level_today_, levels_, touched_before_); }

 private:
  double TouchedToday() const;

  Timestamp day_began_;
  std::vector<float> today_;  // Its highest loads, the highest first.
  std::optional<float> level_today_;
  std::vector<float> levels_;  // Of earlier days, the oldest first.
  double touched_before_ = 0;
};

}  // namespace foresail
