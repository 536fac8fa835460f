#include "scaling/tuner.h"

#include <gtest/gtest.h>

#include <functional>

#include "tests/support/generated_load.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

const Workload kWorkload{.target = 5, .slo = Slo{{0.2}, 1}};

// Three days of a load whose forecast is always 100, with these bounds.
Tuning Tune(const Policy& policy, Band band, const std::function<double(Timestamp)>& load) {
  Tuner tuner(policy, 1min, true);
  for (Timestamp now = kMonday; now < kMonday + 72h; now += 1min) {
    const Forecast forecast{StepAt(now, 1min) - 1, 1min, std::vector(16, band)};
    tuner.Learn(policy, {now, load(now), kWorkload, &forecast});
  }
  return tuner.Best();
}

double SurgesEachHour(Timestamp time) { return time.time_since_epoch() % 1h < 2min ? 300 : 100; }

TEST(Tuner, SpendsNothingOnALoadThatIsKnown) {
  const Tuning tuning = Tune({}, {100, 100, 100}, [](Timestamp) { return 100; });
  EXPECT_EQ(tuning.margin.spare, 0);
  EXPECT_EQ(tuning.hold, 3min);
  EXPECT_EQ(tuning.floor, 0);
}

TEST(Tuner, WidensTheMarginWithTheObjective) {
  const auto reach = [](double objective) {
    const auto noisy = [](Timestamp time) { return 100 * Noise(time, 0.2); };
    const Margin margin = Tune({.hold_is_set = true, .objective = objective}, {100, 126, 147}, noisy).margin;
    return (100 + std::max(26.0, 55 * margin.reach)) * (1 + margin.spare);
  };
  EXPECT_LT(reach(0.8), 135);
  EXPECT_GT(reach(0.995), 150);
}

TEST(Tuner, HoldsOverSurgesThatTheForecastMisses) {
  EXPECT_GE(Tune({.bound = Bound::kP90}, {100, 100, 100}, SurgesEachHour).hold, 1h);
}

TEST(Tuner, LeavesAloneWhatTheRuleSets) {
  const Tuning held = Tune({.hold = 7min, .hold_is_set = true}, {100, 100, 100}, SurgesEachHour);
  EXPECT_EQ(held.hold, 7min);
  EXPECT_GT(held.margin.spare, 0);
  EXPECT_EQ(Tune({.bound = Bound::kP90}, {100, 100, 100}, SurgesEachHour).margin.reach, 0);
}

}  // namespace
}  // namespace foresail
