#include "scaling/policies/risk.h"

#include <algorithm>
#include <cmath>

namespace foresail {
namespace {

// The rarity of a level is minus the logarithm of the chance that it is passed.
constexpr double kRarityPerLevel = 0.25;

const auto kRarities = [] {
  std::array<double, kChances.size()> rarities{};
  std::transform(kChances.begin(), kChances.end(), rarities.begin(),
                 [](double chance) { return -std::log1p(-chance); });
  return rarities;
}();

double LevelAt(const Distribution& peak, double rarity) {
  constexpr std::size_t kLast = kChances.size() - 1;
  std::size_t above = Distribution::kP50 + 1;
  while (above < kLast && kRarities[above] < rarity) ++above;
  // The last two quantiles are too close to set the slope of the tail.
  const std::size_t below = rarity > kRarities[kLast] ? kLast - 2 : above - 1;
  return std::lerp(double{peak.loads[below]}, double{peak.loads[above]},
                   (rarity - kRarities[below]) / (kRarities[above] - kRarities[below]));
}

}  // namespace

Risk::Risk(const Distribution& peak, double highest) {
  const double thinning = std::exp(-kRarityPerLevel);
  std::array<double, kLevels> passed{1 - kChances[Distribution::kP50]};
  for (std::size_t i = 0; i < kLevels; ++i) {
    levels_[i] =
        std::min(highest, LevelAt(peak, kRarities[Distribution::kP50] + kRarityPerLevel * static_cast<double>(i)));
    if (i > 0) passed[i] = thinning * passed[i - 1];
  }
  for (std::size_t i = kLevels - 1; i > 0; --i) late_[i - 1] = late_[i] + (passed[i - 1] - passed[i]) * levels_[i];
}

double Risk::CheapestLevel(double price) const {
  std::size_t best = 0;
  for (std::size_t i = 1; i < kLevels; ++i) {
    if (levels_[i] + price * late_[i] < levels_[best] + price * late_[best]) best = i;
  }
  return levels_[best];
}

}  // namespace foresail
