#pragma once

#include <span>

#include "inference/features/mlp_input.h"
#include "series/forecast.h"

namespace foresail {

// What the MLP's outputs for one step mean. It does not draw the load itself: it says how far to follow each season,
// and how to smooth what they leave unexplained. So it can repeat a spike of any size exactly. The other quantiles are
// distances from that median. All is in the origin's units.
class Mixture {
 public:
  static constexpr std::size_t kOutputs =
      1 + MlpInput::kSeasons + MlpInput::kSmoothings + MlpInput::kLevels + kChances.size() - 1;

  Mixture(const MlpInput::Ingredients& ingredients, const MlpInput::SeasonChanges& changes,
          std::span<const float> outputs);

  const Distribution& distribution() const { return distribution_; }

  // The pinball loss, weighted by `share`. Overwrites `d_outputs` with its gradient.
  float Loss(float truth, float share, std::span<float> d_outputs) const;

 private:
  static constexpr std::size_t kMixed = kOutputs - (kChances.size() - 1);

  std::array<float, kMixed> slopes_{};  // Of the median, for each output that it depends on.
  Distribution distribution_;
};

}  // namespace foresail
