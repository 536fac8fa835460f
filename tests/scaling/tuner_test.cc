#include "scaling/tuning/tuner.h"

#include <gmock/gmock.h>

#include <functional>

#include "scaling/explanation.h"
#include "tests/support/generated_load.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using Load = std::function<double(Timestamp)>;

constexpr Distribution kExact = Distribution::Certain(100);
constexpr Distribution kNoisy{{87, 100, 107, 113, 119, 123, 127}};  // Normal, with a deviation of 10.

// Four days of a load whose forecast never changes.
Tuning Tune(const Policy& policy, const Distribution& expected, const Load& load, int max = kMostReplicas) {
  const Workload workload{.target = 5, .max = max, .slo = Slo{{0.2}, 1}};
  Tuner tuner(policy, 1min, true);
  for (Timestamp now = kMonday; now < kMonday + 96h; now += 1min) {
    const Forecast forecast{StepAt(now, 1min) - 1, 1min, std::vector(16, expected.band()), std::vector(16, expected)};
    tuner.Learn(policy, {.now = now,
                         .load = load(now),
                         .workload = workload,
                         .forecast = &forecast,
                         .events = EffectOf(policy.events, now, now + policy.Lead())});
  }
  return tuner.Best();
}

double Noisy(Timestamp time) { return 100 * Noise(time, 0.1); }

Load Surges(double height, Duration every, Duration length = 2min) {
  return [=](Timestamp time) { return time.time_since_epoch() % every < length ? height : 100; };
}

bool IsPlain(const Tuning& tuning) { return !tuning.margin.utilisation && tuning.hold == 3min && tuning.floor == 0; }

TEST(Tuner, SpendsNothingOnALoadThatIsKnown) {
  const Tuning tuning = Tune({}, kExact, [](Timestamp) { return 100; });
  EXPECT_TRUE(IsPlain(tuning));
  EXPECT_FALSE(tuning.shortfall);
}

TEST(Tuner, RaisesThePriceWithTheObjective) {
  const auto price = [](double objective) { return Tune({.objective = objective}, kNoisy, Noisy).margin.price; };
  EXPECT_LT(price(0.8), kUsualPrice);
  EXPECT_GT(price(0.9999), price(0.8));
}

TEST(Tuner, FallsBackToAReactiveRuleWhereTheForecastMisleads) {
  EXPECT_GE(Tune({}, Distribution::Certain(300), Noisy).margin.utilisation, 0.65);
}

TEST(Tuner, PaysForSurgesThatRecur) {
  const Tuning tuning = Tune({}, kExact, Surges(180, 1h));
  EXPECT_FALSE(IsPlain(tuning));
  EXPECT_FALSE(tuning.shortfall);
}

TEST(Tuner, PaysNothingForTheSameSurgesOnOneDay) {
  for (const Duration ago : {12h, 30h, 80h}) {
    const Timestamp start = kMonday + 96h - ago;
    const Tuning tuning = Tune(
        {}, kExact, [&](Timestamp time) { return time >= start && time < start + 11h ? Surges(900, 1h)(time) : 100; });
    EXPECT_TRUE(IsPlain(tuning)) << FormatDuration(ago);
    EXPECT_FALSE(tuning.shortfall);
    EXPECT_NEAR(tuning.typical, 100, 1);
  }
}

TEST(Tuner, DoesNotChaseSurgesThatNoSaneCountCouldServe) {
  const Tuning tuning = Tune({}, kExact, Surges(3000, 7h));
  EXPECT_TRUE(IsPlain(tuning));
  ASSERT_TRUE(tuning.shortfall);
  EXPECT_GT(tuning.shortfall->late, 0.1);
  EXPECT_THAT(Explain({}, *tuning.shortfall),
              AllOf(HasSubstr("objective of 99% is out of reach"), HasSubstr("alone would not meet it")));
}

TEST(Tuner, SaysWhatWouldHelp) {
  const Tuning slow = Tune({.startup = 10min, .headroom = 0.1, .objective = 0.95}, kExact, Surges(1500, 7h, 12min));
  EXPECT_THAT(Explain({}, slow.shortfall.value()), HasSubstr("started within seconds would meet it"));
  const Tuning capped = Tune({}, kExact, Surges(180, 1h), 25);
  EXPECT_THAT(Explain({}, capped.shortfall.value()), HasSubstr("Raise max"));
}

TEST(Tuner, CountsWhatAnEventKeepsReady) {
  EXPECT_FALSE(Tune({.events = {{.start = kMonday, .length = 96h, .min = 700}}}, kExact, Surges(3000, 7h)).shortfall);
}

TEST(Tuner, LeavesAloneWhatTheRuleSets) {
  const Tuning held = Tune({.hold = 7min, .hold_is_set = true}, kExact, Surges(180, 1h));
  EXPECT_EQ(held.hold, 7min);
  EXPECT_TRUE(held.margin.utilisation);
  const Tuning bounded = Tune({.bound = Bound::kP90}, kExact, Surges(180, 1h));
  EXPECT_GE(bounded.hold, 1h);
  EXPECT_FALSE(bounded.margin.utilisation);
}

}  // namespace
}  // namespace foresail
