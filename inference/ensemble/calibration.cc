#include "inference/ensemble/calibration.h"

#include <cmath>

#include "inference/models/usual_spread.h"

namespace foresail {
namespace {

constexpr Duration kHalfLife = std::chrono::minutes(30);

struct UpperBound {
  float Band::*load;
  float miss_rate;
  float gain;
};
constexpr std::array<UpperBound, 2> kUpperBounds{{{&Band::p90, 0.1F, 0.015F}, {&Band::p99, 0.01F, 0.05F}}};

constexpr float kLeastMultiple = 0.25F;
constexpr float kGreatestMultiple = 20;

// std::lerp has branches, which here took most of the time.
float Mix(float a, float b, float share_of_b) { return a + share_of_b * (b - a); }

}  // namespace

Calibration::Calibration(const ForecastSettings& settings)
    : errors_(settings, kHalfLife), multiples_(settings.horizon, {1, 1}) {}

void Calibration::Score(TimeOfDay origin, int ahead, const Band& issued, float truth) {
  errors_.Add(origin, ahead, truth - issued.p50);
  if (issued.p99 == issued.p50) return;  // No multiple of nothing would have done better or worse.
  for (std::size_t i = 0; i < kUpperBounds.size(); ++i) {
    const UpperBound& bound = kUpperBounds[i];
    const float change = truth > issued.*bound.load ? std::exp(bound.gain * (1 - bound.miss_rate))
                                                    : std::exp(-bound.gain * bound.miss_rate);
    float& multiple = multiples_[ahead][i];
    multiple = std::clamp(multiple * change, kLeastMultiple, kGreatestMultiple);
  }
}

void Calibration::Apply(TimeOfDay origin, float trust, std::span<Distribution> distributions) const {
  std::vector<float> errors(distributions.size());
  errors_.Expect(origin, errors);
  for (std::size_t ahead = 0; ahead < distributions.size(); ++ahead) {
    const float median = distributions[ahead].median();
    float below = 0;
    for (std::size_t i = 0; float& load : distributions[ahead].loads) {
      const float margin = Mix(kUsualSpread.loads[i] * errors[ahead], load - median, trust);
      const auto [of_p90, of_p99] = multiples_[ahead];
      load = below = std::max(below, median + margin * Mix(of_p90, of_p99, std::clamp(PlaceInTail(i++), 0.0F, 1.0F)));
    }
  }
}

}  // namespace foresail
