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

// Where a level lies between two quantiles, and the chance that it is the lowest which is not passed.
struct Place {
  std::size_t below;
  std::size_t above;
  double share;
  double chance;
};

const auto kPlaces = [] {
  constexpr std::size_t kLast = kChances.size() - 1;
  std::array<Place, Risk::kLevels> places{};
  double passed = 1 - kChances[Distribution::kP50];
  for (std::size_t i = 0; i < places.size(); ++i) {
    const double rarity = kRarities[Distribution::kP50] + kRarityPerLevel * static_cast<double>(i);
    std::size_t above = Distribution::kP50 + 1;
    while (above < kLast && kRarities[above] < rarity) ++above;
    // The last two quantiles are too close to set the slope of the tail.
    const std::size_t below = rarity > kRarities[kLast] ? kLast - 2 : above - 1;
    const double before = passed;
    if (i > 0) passed *= std::exp(-kRarityPerLevel);
    places[i] = {below, above, (rarity - kRarities[below]) / (kRarities[above] - kRarities[below]), before - passed};
  }
  return places;
}();

}  // namespace

Risk::Risk(const Distribution& peak, double highest) {
  for (std::size_t i = 0; i < kLevels; ++i) {
    const double below = peak.loads[kPlaces[i].below];
    levels_[i] = std::min(highest, below + kPlaces[i].share * (peak.loads[kPlaces[i].above] - below));
  }
  for (std::size_t i = kLevels - 1; i > 0; --i) late_[i - 1] = late_[i] + kPlaces[i].chance * levels_[i];
}

double Risk::CheapestLevel(double price) const {
  double least_cost = INFINITY;
  double cheapest = levels_.front();
  // A level costs at least itself, and they only rise.
  for (std::size_t i = 0; i < kLevels && levels_[i] < least_cost; ++i) {
    const double cost = levels_[i] + price * late_[i];
    cheapest = cost < least_cost ? levels_[i] : cheapest;
    least_cost = std::min(cost, least_cost);
  }
  return cheapest;
}

}  // namespace foresail
