#include <gmock/gmock.h>

#include "tests/rules/rig.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;
using testing::Each;
using testing::Ge;

struct Deciding : testing::Test, Rig {};

TEST_F(Deciding, WithLittleHistoryRRDrives) {
  for (const int steps : {0, 1, 10}) {
    SetLoad([first = now - steps * 1min](Timestamp t) { return t >= first ? 42.0 : kGap; });
    StartAndCatchUp("scale: {target: 10}");
    EXPECT_EQ(Series().state, State::kWarming);
    EXPECT_EQ(Series().reason,
              fmt::format("It has {} of history, and a forecast needs 30m.", FormatDuration(steps * 1min)));
    EXPECT_FALSE(Series().decision->proposal.predictive);
    EXPECT_EQ(Series().desired, 5);
  }
  Play(20min);
  EXPECT_EQ(Series().state, State::kReady);
  EXPECT_EQ(Series().decision->proposal.predictive, 5);
}

TEST_F(Deciding, AFivefoldStepIsABurstWithinTwoEvaluations) {
  for (const char* policy : {"foresail", "hybrid", "reactive"}) {
    SetLoad(NoisyOfficeHours);
    StartAndCatchUp(fmt::format("history: 2d, scale: {{target: 10, policy: {}}}", policy));
    Play(1min);
    EXPECT_FALSE(Series().decision->burst) << policy;
    ChangeLoad(500);
    EXPECT_GE(Play(30s).back(), 50) << policy;
    EXPECT_TRUE(Series().decision->burst) << policy;
  }
}

TEST_F(Deciding, ATwoMinuteDipRemovesNoPods) {
  SetLoad(Constant(400));
  StartAndCatchUp("history: 1d, scale: {target: 10, startup: 8m}");
  ChangeLoad(250);
  EXPECT_THAT(Play(2min), Each(Ge(40)));
  ChangeLoad(400);
  EXPECT_THAT(Play(20min), Each(Ge(40)));
}

TEST_F(Deciding, ARolloutsSurgeDoesNotMoveTheCount) {
  for (const char* policy : {"foresail", "hybrid", "reactive"}) {
    SetLoad(Constant(200));
    SetCurrent(20);
    StartAndCatchUp(fmt::format("history: 1d, scale: {{target: 10, current: replicas, policy: {}}}", policy));
    Play(1min);      // For a rate window after a start, `current` is a floor.
    SetCurrent(30);  // Even for a user who took the status count.
    EXPECT_THAT(Play(10min), Each(20)) << policy;
  }
}

TEST_F(Deciding, ZeroNeedsFreshEvidenceOfIdleness) {
  SetLoad([](Timestamp t) { return OfficeHours(t) - 100; });
  StartAndCatchUp("model: seasonal, scale: {target: 10, min: 0}");
  EXPECT_THAT(Play(10min), Each(0));
  ChangeLoad(0.001);
  EXPECT_THAT(Play(1min), Each(1));
  ChangeLoad(kGap);
  EXPECT_THAT(Play(1h), Each(testing::AnyOf(1, -1)));
  ChangeLoad(0);
  EXPECT_THAT(Play(45s), Each(1));
  EXPECT_EQ(Play(30min).back(), 0);
}

TEST_F(Deciding, PodsAreAskedForBeforeADailyRampAndReleasedAfterIt) {
  SetLoad(NoisyOfficeHours);
  now = kMonday + 14 * 24h + 8h + 45min;
  StartAndCatchUp("scale: {target: 10}");
  EXPECT_THAT(Play(10min), Each(testing::Le(15)));
  EXPECT_GE(Play(2min).back(), 50);
  Play(10min);
  EXPECT_FALSE(Series().decision->burst);
  now += 7h + 50min;
  EXPECT_LE(Play(15min).back(), 15);
}

TEST_F(Deciding, ARestartBeforeARampKeepsItsPods) {
  SetLoad(NoisyOfficeHours);
  SetCurrent(50);
  now = kMonday + 14 * 24h + 8h + 58min;
  Start("scale: {target: 10}");
  EXPECT_FALSE(Series().desired);
  Start("scale: {target: 10, current: replicas}");
  EXPECT_EQ(Series().desired, 50);
  CatchUp();
  EXPECT_GE(Series().desired, 50);
  EXPECT_THAT(Play(10min), Each(Ge(50)));
}

TEST_F(Deciding, ARestartRebuildsTheHoldAndDoesNotWaitItOut) {
  SetLoad([peak = now - 4min](Timestamp t) { return t >= peak && t < peak + 1min ? 300 : 100; });
  StartAndCatchUp("history: 1d, scale: {target: 10, policy: reactive}");
  EXPECT_THAT(Play(90s), Each(30));
  EXPECT_EQ(Play(150s).back(), 10);

  SetLoad(Constant(100));
  SetCurrent(40);
  StartAndCatchUp("history: 1d, scale: {target: 10, current: replicas}");
  EXPECT_EQ(Series().desired, 40);
  EXPECT_THAT(Play(45s), Each(40));  // The rate window.
  EXPECT_EQ(Play(135s).back(), 10);
}

TEST_F(Deciding, AnUpstreamOutageLeavesThePodsThere) {
  // The load falls at once, or over five minutes as a long rate window shows it.
  for (const Duration fall : {Duration{1ms}, Duration{5min}}) {
    SetLoad([fall, start = now](Timestamp t) {
      return 400 * Noise(t, 0.02) * (1 - 0.9 * std::clamp(Seconds(t - start) / Seconds(fall), 0.0, 1.0));
    });
    StartAndCatchUp("history: 2d, scale: {target: 10}");
    EXPECT_THAT(Play(fall + 10min), Each(Ge(40)));
    EXPECT_EQ(Series().decision->cause, Cause::kIncident);
    StartAndCatchUp("history: 2d, scale: {target: 10}");
    EXPECT_THAT(Play(1min), Each(Ge(40))) << "after a restart";
  }
}

TEST_F(Deciding, SoDoesASecondOutageOrAHalfRecoveryOrOneAfterAGap) {
  using Stretch = std::pair<double, Duration>;
  const std::vector<Stretch> stories[] = {{{40, 10min}, {400, 12min}, {40, 10min}},
                                          {{40, 10min}, {400, 50min}, {40, 10min}},
                                          {{40, 8min}, {210, 4min}},
                                          {{kGap, 7min}, {40, 10min}}};
  for (const auto& story : stories) {
    SetLoad(Constant(400));
    StartAndCatchUp("history: 2d, keep_for: 10m, scale: {target: 10}");
    for (const auto& [load, length] : story) {
      ChangeLoad(load);
      EXPECT_THAT(Play(length), Each(Ge(40))) << "story " << &story - stories;
    }
  }
}

TEST_F(Deciding, ARestartKeepsTheHoldOfAShortPeak) {
  SetLoad([peak = now + 15s](Timestamp t) { return t == peak ? 500 : 100; });
  now += 30s;
  StartAndCatchUp("history: 1d, scale: {target: 10}");
  EXPECT_THAT(Play(4min + 30s), Each(50));
}

TEST_F(Deciding, AForecastThatIsFarTooLowNeverTakesTheCountBelowRR) {
  SetLoad(Constant(80));
  StartAndCatchUp("history: 2d, model: seasonal, scale: {target: 10, bound: p50, hold: 0s}");
  source->fails = [](const Query& query) {
    return query.grid.count > 1;
  };  // So the forecast knows nothing of the rise.
  ChangeLoad(400);
  EXPECT_THAT(Play(2min), Each(40));
  EXPECT_LT(Series().decision->proposal.predictive, 30);
}

TEST_F(Deciding, WhileUnhealthyNothingScalesDownOrIsLearnt) {
  const Timestamp start = now;
  const auto sick = [&](Timestamp t) { return t > start && t < start + 2h; };
  SetLoad([&](Timestamp t) { return sick(t) ? 0 : 400; });
  source->series["up"][{}] = [&](Timestamp t) { return t < start - 5h ? kGap : static_cast<float>(!sick(t)); };
  StartAndCatchUp("history: 2d, scale: {target: 10, healthy: up}");
  EXPECT_THAT(Play(1h), Each(40));
  StartAndCatchUp("history: 2d, scale: {target: 10, healthy: up}");
  EXPECT_THAT(Play(1h + 10min), Each(40));
  EXPECT_EQ(Series().accuracy->error, 0);
  EXPECT_EQ(Series().history_held, 48h);
}

}  // namespace
}  // namespace foresail
