#pragma once

#include <array>
#include <span>
#include <vector>

#include "inference/ensemble/error_record.h"
#include "series/forecast.h"

namespace foresail {

// Sets p90 and p99 above a median, so that they hold as often as they say. A bound's margin is a multiple of the error
// to expect; each miss widens that multiple, and each hit narrows it a little.
class Calibration {
 public:
  Calibration() = default;
  explicit Calibration(const ForecastSettings& settings);

  void Score(TimeOfDay origin, int ahead, const Band& issued, float truth);

  // Takes bands whose bounds are the models' own, counting for `trust` (0 to 1) of each, and calibrates them.
  void Apply(TimeOfDay origin, std::span<const float> trust, std::span<Band> bands) const;

  void Persist(auto& archive) { archive(errors_, multiples_); }

 private:
  ErrorRecord errors_;
  std::vector<std::array<float, 2>> multiples_;  // [horizon], for p90 and p99.
};

}  // namespace foresail
