#include "scaling/decision.h"

#include <gmock/gmock.h>

#include <random>

#include "scaling/explanation.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

// Decides every 15 s, having settled at a load of 400 on 40 replicas.
class Decisions : public testing::Test {
 protected:
  void SetUp() override { Run(400, 10min); }

  int Run(double load, Duration length) {
    seen.load = load;
    for (const Timestamp end = seen.now + length; seen.now < end;) {
      seen.now += 15s;
      last = Decide(policy, seen, memory);
    }
    return last.desired.value_or(-1);
  }

  std::string Sentence() const { return Explain(policy, seen, last); }

  Policy policy;
  Observation seen{.workload = {.target = 10}};
  DecisionMemory memory;
  Decision last;
};

TEST_F(Decisions, HoldAndThenHalveEachMinute) {
  EXPECT_EQ(Sentence(), "40 replicas, because the load is 400 and one replica carries 10.");
  EXPECT_EQ(Run(20, 4min + 45s), 40);
  EXPECT_EQ(Sentence(),
            "40 replicas, because that count is held for another 15s in case it is needed; 2 would do for now.");
  EXPECT_NEAR(Run(20, 1min), 20, 1);
  EXPECT_EQ(last.cause, Cause::kScaleDownLimit);
  EXPECT_EQ(Run(20, 4min), 2);
}

TEST_F(Decisions, NameTheForecastWhenItSetsTheCountOrPassesABound) {
  memory = {};
  Forecast forecast{StepAt(seen.now, 1min) - 1, 1min, std::vector(16, Band{60, 60, 60})};
  forecast.distributions.assign(16, Distribution::Certain(60));
  seen.forecast = &forecast;
  policy.bound = Bound::kP90;
  seen.workload = {.target = 50, .min = 2, .max = 30};
  Run(48.5, 15s);
  EXPECT_EQ(
      Sentence(),
      "2 replicas, because the forecast's p90 reaches 60 within 3m and one replica carries 50; the live load needs 1.");
  forecast.bands.assign(16, {18400, 18400, 18400});
  Run(1000, 15s);
  EXPECT_EQ(Sentence(), "30 replicas, because that is the maximum; the forecast needs 368, and the live load 20.");
}

TEST_F(Decisions, DoNotHoldAMinimumThatHasBeenLowered) {
  policy.hold = 1h;
  seen.workload.min = 60;
  Run(400, 15s);
  seen.workload.min = 1;
  EXPECT_EQ(Run(400, 10min), 40);
}

TEST_F(Decisions, FollowAtOnceWithTheHoldOff) {
  policy.hold = 0s;
  EXPECT_EQ(Run(20, 15s), 2);
}

TEST_F(Decisions, ShowABurstForAMinuteAfter) {
  EXPECT_EQ(Run(800, 15s), 80);
  Run(800, 1min);
  EXPECT_TRUE(last.burst);
  Run(800, 15s);
  EXPECT_FALSE(last.burst);
}

TEST_F(Decisions, HoldLongerAfterRepeatedBursts) {
  Run(800, 15s);
  EXPECT_EQ(Run(400, 7min), 40);
  Run(800, 15s);
  EXPECT_EQ(Run(400, 9min), 80);
}

TEST_F(Decisions, TakeAnIncidentForTheNewNormalAfterSixHolds) {
  seen.foreseen = Band{400, 420, 440};
  EXPECT_EQ(Run(40, 25min), 40);
  EXPECT_EQ(last.cause, Cause::kIncident);
  EXPECT_EQ(Run(40, 4min), 40);
  EXPECT_EQ(Run(40, 6min), 4);
}

TEST_F(Decisions, SeeNoIncidentWhileFallsThatLastAreRoutine) {
  const auto after_a_fall = [&](Duration calm) {
    seen.foreseen = Band{400, 420, 440};
    Run(400, calm);
    const int replicas = Run(40, 12min);
    seen.foreseen = Band{40, 42, 44};
    Run(40, 30min);
    return replicas;
  };
  for (const int replicas : {40, 40, 40, 4, 4}) EXPECT_EQ(after_a_fall(3h), replicas);
  EXPECT_EQ(after_a_fall(72h), 40);
}

TEST_F(Decisions, SeeNoIncidentInALoadThatAlwaysSwings) {
  seen.foreseen = Band{400, 700, 900};
  EXPECT_EQ(Run(40, 10min), 4);
}

TEST_F(Decisions, SeeNoIncidentInTheEndOfABurst) {
  Run(2000, 6min);
  seen.foreseen = Band{2000, 2100, 2200};
  EXPECT_EQ(Run(400, 10min), 40);
}

TEST_F(Decisions, ScaleOnlyUpWhileUnhealthy) {
  seen.workload.healthy = false;
  EXPECT_EQ(Run(0, 2h), 40);
  EXPECT_EQ(Run(450, 15s), 45);
  seen.workload.healthy = true;
  EXPECT_EQ(Run(100, 10min), 10);
}

TEST_F(Decisions, AreAbsentOrAtLeastCurrentUntilTheHistoryIsRead) {
  memory = {};
  seen.doubt = Cause::kReadingHistory;
  EXPECT_EQ(Run(100, 15s), -1);
  seen.workload.current = 50;
  EXPECT_EQ(Run(100, 1h), 50);
}

TEST_F(Decisions, StayWithinBoundsAndCoverTheLiveLoad) {
  std::mt19937 random(7);
  const auto roll = [&](int sides) { return static_cast<int>(random() % sides); };
  for (int i = 0; i < 20'000; ++i) {
    if (roll(20) == 0) NoteGap(memory);
    if (roll(50) == 0) seen.workload = {1.0 + roll(20), roll(5), 5 + roll(100), roll(200), roll(4) > 0};
    if (roll(50) == 0) policy.kind = kPolicyKinds.at(roll(4));
    seen.foreseen = Band{500, 550, 600};
    const int desired = Run(roll(1000), 15s);
    ASSERT_GE(desired, std::max(seen.workload.min, last.proposal.reactive)) << i;
    ASSERT_LE(desired, seen.workload.max) << i;
    ASSERT_THAT(Sentence(), testing::StartsWith(std::to_string(desired) + " replica"));
  }
}

}  // namespace
}  // namespace foresail
