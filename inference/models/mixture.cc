#include "inference/models/mixture.h"

#include <cmath>

namespace foresail {
namespace {

constexpr std::size_t kSeasonsAt = 1;
constexpr std::size_t kSmoothingsAt = kSeasonsAt + MlpInput::kSeasons;
constexpr std::size_t kLevelsAt = kSmoothingsAt + MlpInput::kSmoothings;

constexpr float kWeightPerOutput = 0.15F;  // Weights need finer steps than the other outputs do.
constexpr float kLargestLogGap = 9;
constexpr float kMedianWeight = 3;  // In the loss, against each other quantile.
constexpr std::size_t kP50 = Distribution::kP50;

// The output that sets the gap between a quantile and its neighbour towards the median.
constexpr std::size_t GapOf(std::size_t quantile) {
  return kLevelsAt + MlpInput::kLevels + quantile - (quantile > kP50 ? 1 : 0);
}

}  // namespace

Mixture::Mixture(const MlpInput::Ingredients& ingredients, const MlpInput::SeasonChanges& changes,
                 std::span<const float> outputs) {
  const auto weight = [&](std::size_t output) { return kWeightPerOutput * outputs[output]; };
  float median = outputs[0];
  slopes_[0] = 1;
  MlpInput::Smoothings unexplained = ingredients.of_load;
  for (std::size_t season = 0; season < MlpInput::kSeasons; ++season) {
    float change = changes[season];
    median += weight(kSeasonsAt + season) * change;
    for (std::size_t i = 0; i < unexplained.size(); ++i) {
      unexplained[i] -= weight(kSeasonsAt + season) * ingredients.of_seasons[season][i];
      change -= weight(kSmoothingsAt + i) * ingredients.of_seasons[season][i];
    }
    slopes_[kSeasonsAt + season] = kWeightPerOutput * change;
  }
  const auto lean_towards = [&](std::span<const float> levels, std::size_t first_output) {
    for (std::size_t i = 0; i < levels.size(); ++i) {
      median += weight(first_output + i) * levels[i];
      slopes_[first_output + i] = kWeightPerOutput * levels[i];
    }
  };
  lean_towards(unexplained, kSmoothingsAt);
  lean_towards(ingredients.levels, kLevelsAt);

  const auto gap = [&](std::size_t quantile) {
    return std::exp(std::min(outputs[GapOf(quantile)] - 1, kLargestLogGap));
  };
  auto& loads = distribution_.loads;
  loads[kP50] = median;
  loads[0] = median - gap(0);
  for (std::size_t quantile = kP50 + 1; quantile < loads.size(); ++quantile)
    loads[quantile] = loads[quantile - 1] + gap(quantile);
}

float Mixture::Loss(float truth, float share, std::span<float> d_outputs) const {
  const auto& loads = distribution_.loads;
  // A step at which much is at stake counts for more than a calm one, but not in full, or surges would be all it
  // learns.
  float stake = loads[Distribution::kP90] - loads[kP50];
  for (std::size_t i = 1; i < slopes_.size(); ++i) stake += std::abs(slopes_[i]) / 2;
  share *= std::pow(1 + stake / 4, -0.7F);

  float loss = 0;
  const auto slope_of = [&](std::size_t quantile) {
    const float excess = loads[quantile] - truth;
    const float slope = share * (static_cast<float>(excess > 0) - kChances[quantile]);
    loss += slope * excess;
    return slope;
  };
  // The median answers to its own loss alone.
  const float of_median = kMedianWeight * slope_of(kP50);
  loss *= kMedianWeight;
  for (std::size_t i = 0; i < slopes_.size(); ++i) d_outputs[i] = of_median * slopes_[i];
  d_outputs[GapOf(0)] = slope_of(0) * (loads[0] - loads[kP50]);
  float of_those_above = 0;
  for (std::size_t quantile = loads.size() - 1; quantile > kP50; --quantile) {
    of_those_above += slope_of(quantile);
    d_outputs[GapOf(quantile)] = of_those_above * (loads[quantile] - loads[quantile - 1]);
  }
  return loss;
}

}  // namespace foresail
