#pragma once

#include "series/forecast.h"

namespace foresail {

// How far each quantile of a somewhat heavy-tailed error lies from its median, in mean absolute errors.
inline constexpr Distribution kUsualSpread{{-1.5F, 0, 0.75F, 1.7F, 2.9F, 4.0F, 5.5F}};

// Where a quantile lies on the way from p90 (0) to p99 (1), in such an error.
constexpr float PlaceInTail(std::size_t quantile) {
  const auto& spread = kUsualSpread.loads;
  return (spread[quantile] - spread[Distribution::kP90]) / (spread[Distribution::kP99] - spread[Distribution::kP90]);
}

// A whole distribution of that shape, through the three quantiles of a band.
constexpr Distribution Through(const Band& band) {
  Distribution distribution;
  for (std::size_t i = 0; i < kChances.size(); ++i) {
    const float of_p90 = kUsualSpread.loads[i] / kUsualSpread.loads[Distribution::kP90];
    distribution.loads[i] = i < Distribution::kP90 ? band.p50 + of_p90 * (band.p90 - band.p50)
                                                   : band.p90 + PlaceInTail(i) * (band.p99 - band.p90);
  }
  return distribution;
}

}  // namespace foresail
