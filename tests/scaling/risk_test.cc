#include "scaling/policies/risk.h"

#include <gtest/gtest.h>

#include <cmath>

namespace foresail {
namespace {

// 100, and an exponential excess with this mean.
Distribution Exponential(double mean) {
  Distribution peak;
  for (std::size_t i = 0; i < kChances.size(); ++i)
    peak.loads[i] = static_cast<float>(100 - mean * std::log1p(-kChances[i]));
  return peak;
}

TEST(Risk, FindsTheLeastCostOfAKnownDistribution) {
  for (const double mean : {0.5, 5.0, 50.0}) {
    for (const double price : {2.5, 20.0, 100.0}) {
      const auto cost = [&](double level) { return level + price * (level + mean) * std::exp((100 - level) / mean); };
      double least = INFINITY;
      for (int i = 0; i < 2000; ++i) least = std::min(least, cost(100 + mean * i / 100));
      EXPECT_NEAR(cost(Risk(Exponential(mean), 1e9).CheapestLevel(price)) / least, 1, 0.003) << mean << ' ' << price;
    }
  }
}

TEST(Risk, AddsNothingToACertainLoad) { EXPECT_EQ(Risk(Distribution::Certain(100), 1e9).CheapestLevel(320), 100); }

TEST(Risk, StopsAtTheHighestPlausibleLoad) { EXPECT_EQ(Risk(Exponential(50), 250).CheapestLevel(320), 250); }

}  // namespace
}  // namespace foresail
