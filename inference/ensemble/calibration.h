#pragma once

#include <array>
#include <span>
#include <vector>

#include "inference/ensemble/error_record.h"
#include "series/forecast.h"

namespace foresail {

// Widens or narrows a distribution, so that its p90 and p99 hold as often as they say. Each miss widens that bound's
// margin above the median, and each hit narrows it a little. The other quantiles follow those two.
class Calibration {
 public:
  Calibration() = default;
  explicit Calibration(const ForecastSettings& settings);

  void Score(TimeOfDay origin, int ahead, const Band& issued, float truth);

  // Takes the spread that the models gave. It counts for `trust` (0 to 1), and that of recent errors for the rest.
  void Apply(TimeOfDay origin, float trust, std::span<Distribution> distributions) const;

  void Persist(auto& archive) { archive(errors_, multiples_); }

 private:
  ErrorRecord errors_;
  std::vector<std::array<float, 2>> multiples_;  // [horizon], for p90 and p99.
};

}  // namespace foresail
