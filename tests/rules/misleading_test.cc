#include <gmock/gmock.h>

#include "tests/rules/rig.h"
#include "tests/rules/scraped_pods.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;
using testing::Each;
using testing::ElementsAre;
using testing::Ge;
using testing::HasSubstr;
using testing::Le;

constexpr std::string_view kKeys = "history: 2d, model: holt, scale: {target: 50, current: replicas}";

// Ten pods that report 1010 requests a second in all, which needs 21 replicas.
struct Misleading : testing::Test, Rig {
  Misleading() { Reset(); }

  void Reset(std::string_view range = "1m") {
    load_expr = fmt::format("sum by (app) (rate(requests_total[{}]))", range);
    server = scraped = std::make_shared<ScrapedPods>(source, now - 50h, now);
    scraped->pods.assign(10, {.rate = Constant(101)});
    Run(21);
  }

  void Run(double replicas) { source->series["replicas"][{{"app", "web"}}] = Constant(replicas); }

  std::span<Pod> Half() const { return std::span(scraped->pods).first(5); }

  void Multiply(double factor) const {
    for (Pod& pod : scraped->pods) pod.rate = Constant(101 * factor);
  }

  void ExpectTheTrueLoadFor(Duration length) {
    for (const Timestamp end = now + length; now < end;) {
      ASSERT_THAT(Play(15s), ElementsAre(21));
      ASSERT_NEAR(Series().load.value_or(0), 1010, 1);
      ASSERT_EQ(Series().state, State::kReady);
    }
  }

  std::shared_ptr<ScrapedPods> scraped;
};

TEST_F(Misleading, SamplesOnTimeHaveNoLag) {
  StartAndCatchUp(kKeys);
  ExpectTheTrueLoadFor(2min);
  EXPECT_EQ(Series().belief.lag, 0s);
}

TEST_F(Misleading, LateSamplesAreReadWhereTheyAreComplete) {
  for (const char* range : {"1m", "2m", "5m"}) {
    for (const Duration lateness : {10s, 20s, 60s, 240s}) {
      SCOPED_TRACE(fmt::format("[{}], {} late", range, FormatDuration(lateness)));
      Reset(range);
      for (Pod& pod : scraped->pods) pod.lateness = lateness;
      StartAndCatchUp(kKeys);
      ExpectTheTrueLoadFor(15min);
      EXPECT_NEAR(Seconds(Series().belief.lag), Seconds(lateness), 15);
      EXPECT_LT(Series().accuracy->error, 1) << "no step was learnt while it read low";
    }
  }
}

TEST_F(Misleading, SoAreThoseOfAClockThatIsAhead) {
  scraped->clock_ahead = 40s;
  StartAndCatchUp(kKeys);
  ExpectTheTrueLoadFor(15min);
}

TEST_F(Misleading, TheLoadComesWithTheSamplesAgeOnlyWhileTheyAreOnTime) {
  const auto reads_together_in_a_minute = [&](Duration lateness) {
    for (Pod& pod : scraped->pods) pod.lateness = lateness;
    ExpectTheTrueLoadFor(2min);
    scraped->reads_together = 0;
    ExpectTheTrueLoadFor(1min);
    return scraped->reads_together;
  };
  StartAndCatchUp(kKeys);
  EXPECT_EQ(reads_together_in_a_minute(0s), 4);
  EXPECT_EQ(reads_together_in_a_minute(40s), 0);
  EXPECT_EQ(reads_together_in_a_minute(0s), 4);
}

TEST_F(Misleading, OneLateWorkloadDoesNotHoldBackAnother) {
  scraped->pods.push_back({.app = "worker", .rate = Constant(70), .lateness = 2min});
  StartAndCatchUp("history: 1d, model: holt");
  Play(10min);
  EXPECT_EQ(Series(0).belief.lag, 0s);
  EXPECT_GT(Series(1).belief.lag, 100s);
  EXPECT_NEAR(*Series(1).load, 70, 0.1);
  EXPECT_EQ(Series(1).state, State::kReady);
}

TEST_F(Misleading, PodsThatAreLaterThanTheRestAreWaitedForButHideNoRise) {
  for (Pod& pod : Half()) pod.lateness = 90s;
  StartAndCatchUp(kKeys);
  EXPECT_THAT(Play(30s), Each(21));
  ExpectTheTrueLoadFor(15min);
  Multiply(4);
  EXPECT_GE(Play(75s).back(), 40);
}

TEST_F(Misleading, APodThatEndsWithoutAMarkerIsNotWaitedFor) {
  StartAndCatchUp(kKeys);
  scraped->pods.front().unscraped_from = now;
  for (int evaluation = 0; evaluation < 30; ++evaluation) {
    Play(15s);
    EXPECT_LE(Series().belief.lag, 15s);
  }
}

TEST_F(Misleading, TheLagCountsIntoTheLeadSoPodsComeAsEarlyAsWithout) {
  for (const Duration lateness : {0min, 3min}) {
    now = kMonday + 14 * 24h + 8h + 45min;
    Reset();
    for (Pod& pod : scraped->pods) pod = {.rate = OfficeHours, .lateness = lateness};
    StartAndCatchUp("history: 2d, model: seasonal, scale: {target: 100}");
    EXPECT_THAT(Play(11min + 45s), Each(Le(15)));
    EXPECT_GE(Play(15s).back(), 30);
    EXPECT_GE(Play(1min).back(), 50);
    EXPECT_THAT(Series().explanation, testing::ContainsRegex(lateness == 0s ? "within 3m " : "within (5m5|6m)"));
  }
}

TEST_F(Misleading, SamplesThatStopScaleNothingDownAndThenAreNoLoad) {
  StartAndCatchUp("history: 1d, model: holt, scale: {target: 50, policy: reactive, hold: 2m}");
  Multiply(0.5);
  Play(75s);
  for (Pod& pod : scraped->pods) pod.unscraped_from = now;
  const int when_overdue = Play(45s).back();
  EXPECT_GT(when_overdue, 15);
  EXPECT_THAT(Play(75s), Each(when_overdue));
  EXPECT_EQ(Series().decision->cause, Cause::kStalled);
  EXPECT_EQ(Play(3min).back(), -1);
  EXPECT_FALSE(Series().load);
}

TEST_F(Misleading, PodsThatAreNotScrapedScaleNothingDownEvenOverARestart) {
  for (const char* range : {"1m", "5m"}) {
    Reset(range);
    StartAndCatchUp(kKeys);
    for (Pod& pod : Half()) pod.unscraped_from = now;
    EXPECT_THAT(Play(3h), Each(21)) << range;
    EXPECT_EQ(Series().explanation,
              "21 replicas, because input series are missing from the load of 505, and may carry 505 more.");
    StartAndCatchUp(kKeys);
    EXPECT_THAT(Play(1h), Each(21)) << range;

    for (Pod& pod : Half()) pod.unscraped_to = now;
    EXPECT_THAT(Play(10min), Each(Ge(21))) << range;
    Multiply(0.6);
    EXPECT_LE(Play(1h).back(), 14) << range;
  }
}

TEST_F(Misleading, PodsThatTheWorkloadHasStoppedAreNotMissing) {
  StartAndCatchUp(kKeys);
  const Timestamp scale_down = now + 6min;
  source->series["replicas"][{{"app", "web"}}] = [&](Timestamp t) { return t < scale_down ? 10 : 5; };
  StartAndCatchUp(kKeys);
  for (Pod& pod : Half()) pod.unscraped_from = scale_down + 30s;
  EXPECT_LE(Play(1h).back(), 12);
}

TEST_F(Misleading, AFalseResetIsFollowedOnlySoFarAndOnlyWhileItShows) {
  for (const auto& [range, echo] : {std::pair{"1m", 1min}, {"5m", 5min}}) {
    Reset(range);
    StartAndCatchUp(kKeys);
    Play(6min);
    scraped->pods.front().slips_at = now;
    EXPECT_THAT(Play(30s), Each(Le(122)));
    EXPECT_GT(*Series().load, 1e6);
    EXPECT_EQ(Series().decision->cause, Cause::kUnconfirmed);
    Run(122);
    EXPECT_THAT(Play(echo - 30s), Each(Le(122))) << range;
    Play(15s);
    EXPECT_THAT(Play(1min), Each(21)) << range;
    Run(21);
    EXPECT_THAT(Play(26h), Each(21)) << range;
  }
}

TEST_F(Misleading, AFalseResetBeforeOrDuringAStartLeavesNoMark) {
  for (const Duration ago : {Duration{20s}, Duration{3min}, Duration{20min}, Duration{24h}}) {
    Reset();
    scraped->pods.front().slips_at = now - ago;
    Start(kKeys);
    EXPECT_LE(Series().desired, 126);
    CatchUp();
    EXPECT_THAT(Play(1min), Each(Le(126)));
    EXPECT_THAT(Play(1h), Each(21)) << FormatDuration(ago);
  }
}

TEST_F(Misleading, ARealSurgeIsFollowedInFullOnceItHasLasted) {
  StartAndCatchUp(kKeys);
  Multiply(100);
  EXPECT_THAT(Play(90s), Each(Le(122)));
  EXPECT_GE(Play(30s).back(), 2020);
  Play(18min);
  Multiply(1);
  Play(2h);
  EXPECT_THAT(Play(25h), Each(21));
}

TEST_F(Misleading, AFivefoldStepAtThePeakNeedsNoConfirming) {
  load_expr = "load";
  SetLoad(Constant(1010));
  StartAndCatchUp("history: 2d, model: holt, scale: {target: 50}");
  ChangeLoad(5050);
  EXPECT_EQ(Play(15s).back(), 101);
  EXPECT_FALSE(Series().belief.unconfirmed);
}

TEST_F(Misleading, AMeanScalesNothingDown) {
  load_expr = "avg by (app) (rate(requests_total[1m]))";
  StartAndCatchUp(kKeys);
  EXPECT_THAT(Play(1h), Each(21));
  EXPECT_THAT(Series().belief.not_total, HasSubstr("a mean"));
}

TEST_F(Misleading, ACounterGetsNoRecommendationButAGaugeOfThatNameDoes) {
  load_expr = "sum by (app) (requests_total)";
  Start(kKeys);
  EXPECT_FALSE(Series().desired);
  CatchUp();
  EXPECT_THAT(Play(10min), Each(-1));
  EXPECT_THAT(Series().explanation, HasSubstr("the counter requests_total"));

  load_expr = "connections_total";
  source->series[load_expr][{{"app", "web"}}] = [](Timestamp t) { return 220 * Noise(t, 0.02); };
  StartAndCatchUp(kKeys);
  EXPECT_EQ(Play(20min).back(), 5);
}

TEST_F(Misleading, ARangeThatIsTooShortIsNamedWithItsWorkloads) {
  scraped->pods.push_back({.app = "worker", .rate = Constant(70), .spacing = 1min});
  StartAndCatchUp("history: 1d, model: holt");
  EXPECT_THAT(rule->snapshot()->warnings,
              ElementsAre(HasSubstr(R"({app="worker"} is scraped every 1m, so the range [1m])")));
  load_expr = "sum by (app) (rate(requests_total[2m]))";
  StartAndCatchUp("history: 1d, model: holt");
  for (int second = 0; second < 120; ++second) {
    now += 1s;
    rule->Evaluate();
    ASSERT_NEAR(Series(1).load.value_or(0), 70, 0.1);
  }
  EXPECT_THAT(rule->snapshot()->warnings, testing::IsEmpty());
}

TEST_F(Misleading, PodsThatAreScrapedTooSeldomForTheRangeScaleNothingDown) {
  for (Pod& pod : Half()) pod.spacing = 1min;
  StartAndCatchUp(kKeys);
  EXPECT_THAT(Play(30min), Each(21));
  EXPECT_THAT(rule->snapshot()->warnings, ElementsAre(HasSubstr(R"(part of {app="web"} is scraped every 1m)")));
}

TEST_F(Misleading, AGapHoldsTheCountForTheRateAndNotForAnyLongerRange) {
  load_expr = "max_over_time(rate(load[1m])[1h:])";
  source->series[load_expr][{}] = [gap = now + 1min](Timestamp t) {
    return t < gap ? 400 : t < gap + 1min ? kGap : 250;
  };
  StartAndCatchUp("history: 1d, scale: {target: 10, policy: reactive}");
  EXPECT_EQ(Play(10min).back(), 25);
}

}  // namespace
}  // namespace foresail
