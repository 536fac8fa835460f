#include <gmock/gmock.h>

#include "scaling/capacity/search.h"
#include "scaling/queueing/queue.h"
#include "series/random.h"
#include "series/series.h"
#include "tests/support/generated_load.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;
using enum SearchState;

// Replicas run at about 50 until they follow, and from then on at 75% to 100% of the capacity.
class Search : public testing::Test {
 protected:
  using Signal = std::function<double(double load)>;

  static Signal CliffAt(double knee) {
    return [knee](double load) { return load > knee ? 5 : 0.1; };
  }

  void Run(Duration length) {
    for (const Timestamp end = now + length; now < end;) {
      now += 1min;
      const double usual = is_followed ? relief * Capacity() : unfollowed_load;
      // Each level lasts some minutes.
      const double load = usual * Random(StepAt(now, 4min)).Between(0.75, 1);
      const double value = signal(load);
      breaches += value > 1 ? 1 : 0;
      relief = value > 1 && is_relieved ? std::max(0.95 * relief, 0.5) : 1;
      search.Learn({settings, goal, 1min}, {now, load, value, ceiling, replicas(load), is_followed, is_saturated});
    }
  }

  void HandOver() {
    Run(48h);
    is_followed = true;
  }

  double Capacity() const { return search.Capacity(settings).value(); }
  CapacityFinding Finding() const { return search.Finding({settings, goal, 1min}).value(); }

  CapacitySearch search;
  SearchSettings settings;
  std::optional<Goal> goal = Goal{1, 1min};
  Signal signal = CliffAt(100);
  std::function<double(double load)> replicas = [this](double) {
    return static_cast<double>(10 + StepAt(now, 1h) % 10);
  };
  Timestamp now = kMonday;
  double unfollowed_load = 50;
  double ceiling = kGap;
  bool is_followed = false;
  bool is_saturated = false;
  bool is_relieved = true;
  double relief = 1;
  int breaches = 0;
};

TEST_F(Search, KnowsNothingUntilASecondDay) {
  Run(24h);
  EXPECT_EQ(search.Capacity(settings), std::nullopt);
  settings.min = 20;
  EXPECT_EQ(Capacity(), 20);
  Run(4h);
  EXPECT_NEAR(Capacity(), 49, 1);
  EXPECT_EQ(Finding().source, CapacitySource::kHistory);
}

TEST_F(Search, TakesOneHotDayForNoProof) {
  Run(48h);
  unfollowed_load = 90;
  Run(6h);
  unfollowed_load = 50;
  Run(48h);
  EXPECT_LE(Capacity(), 50);
}

TEST_F(Search, FindsAKneeThatTheHistoryShows) {
  signal = CliffAt(45);
  Run(72h);
  EXPECT_NEAR(Capacity(), 45, 1.5);
  const Knee knee = Finding().knee.value();
  EXPECT_TRUE(knee.was_reached);
  EXPECT_THAT(std::pair(knee.low, knee.high), testing::Pair(testing::Gt(42), testing::Lt(48)));
}

TEST_F(Search, RisesInSmallStepsToACliffAndStaysThere) {
  HandOver();
  for (int hour = 0; hour < 96; ++hour) {
    const double before = Capacity();
    Run(1h);
    ASSERT_LE(Capacity(), 1.061 * before);
  }
  EXPECT_NEAR(Capacity(), 100, 4);
  breaches = 0;
  Run(7 * 24h);
  EXPECT_NEAR(Capacity(), 100, 4);
  EXPECT_LT(breaches, 0.01 * 7 * 1440);
}

TEST_F(Search, TakesSmallerStepsAsTheSignalNearsItsLimit) {
  signal = [](double load) { return 0.2 / (1 - load / 125); };
  HandOver();
  std::vector<double> rises;
  while (Capacity() < 98 && rises.size() < 100) {
    const double before = Capacity();
    Run(1h);
    if (Capacity() > before && Finding().source == CapacitySource::kSearch) rises.push_back(Capacity() / before - 1);
  }
  EXPECT_NEAR(rises.front(), 0.06, 1e-6);
  EXPECT_LT(rises.back(), 0.035);
}

TEST_F(Search, LearnsNothingFromAnOutageOfAnyLength) {
  HandOver();
  settings.max = 70;
  Run(48h);
  for (const Duration length : {Duration(2min), Duration(10min), Duration(1h), Duration(30h)}) {
    signal = [](double) { return 5; };
    Run(length);
    EXPECT_EQ(Capacity(), 70) << FormatDuration(length);
    EXPECT_EQ(Finding().state, kGoalBroken);
    signal = CliffAt(100);
    Run(1h);
    EXPECT_EQ(Capacity(), 70) << FormatDuration(length);
    Run(12h);
  }
}

TEST_F(Search, IsNotDrivenDownByASignalThatBreaksAtAnyLoad) {
  HandOver();
  Random random(1);
  signal = [&](double load) { return load > 100 || random.Fraction() < 0.2 ? 1.2 : 0.7; };
  is_relieved = false;
  for (int hour = 0; hour < 7 * 24; ++hour) {
    Run(1h);
    ASSERT_GT(Capacity(), 40) << hour;
  }
}

TEST_F(Search, NoticesASlowerReleaseWithinTheHourAndFindsAFasterOneAgain) {
  HandOver();
  Run(96h);
  signal = CliffAt(70);
  Run(1h);
  EXPECT_NEAR(Capacity(), 70, 7);
  EXPECT_EQ(Finding().source, CapacitySource::kKnee);
  Run(24h);
  EXPECT_NEAR(Capacity(), 70, 3);
  signal = CliffAt(100);
  Run(96h);
  EXPECT_NEAR(Capacity(), 100, 4);
}

TEST_F(Search, StopsWithoutAGoalsValueOrAFollower) {
  HandOver();
  Run(9h);
  const double reached = Capacity();
  EXPECT_GT(reached, 53);
  signal = [](double) { return kGap; };
  Run(24h);
  EXPECT_EQ(std::pair(Capacity(), Finding().state), std::pair(reached, kGoalMissing));

  signal = CliffAt(100);
  is_followed = false;
  Run(24h);
  EXPECT_EQ(Finding().state, kNotFollowed);
  EXPECT_LE(Capacity(), 50) << "what the search added has gone untested";
}

TEST_F(Search, DoesNotRunAheadOfTheLoad) {
  HandOver();
  for (const Timestamp end = now + 7 * 24h; now < end;)
    search.Learn({settings, goal, 1min}, {now += 1min, 50, 0.1, kGap, 2, true});  // As at `min` replicas.
  EXPECT_LE(Capacity(), 1.25 * 50);
  EXPECT_EQ(Finding().state, kWaitingForLoad);
}

TEST_F(Search, HurriesFromAHistoryOfIdleReplicas) {
  unfollowed_load = 0.3;
  replicas = [](double) { return 2; };
  HandOver();
  EXPECT_TRUE(Finding().may_be_far_too_low);
  replicas = [](double load) { return std::ceil(2000 / load); };
  Run(48h);  // At the usual pace, it would take 17 days.
  EXPECT_NEAR(Capacity(), 100, 10);
}

TEST_F(Search, WithoutAGoalIsNotMisledByAnEarlierMaximum) {
  goal.reset();
  replicas = [](double load) { return load > 60 ? 6 : 4; };
  for (int day = 0; day < 5; ++day) {
    for (const double load : {200, 50}) {
      unfollowed_load = load;
      Run(12h);
    }
  }
  EXPECT_NEAR(Capacity(), 49.5, 0.5);
}

TEST_F(Search, StaysUnderACeiling) {
  ceiling = 80;
  HandOver();
  Run(96h);
  EXPECT_EQ(std::pair(Capacity(), Finding().state), std::pair(72.0, kAtBound));
}

TEST_F(Search, WithoutAGoalKeepsToWhatWasRoutine) {
  goal.reset();
  Run(9 * 24h);
  unfollowed_load = 200;
  Run(24h);
  is_saturated = true;
  Run(4 * 24h);
  EXPECT_NEAR(Capacity(), 49.5, 0.5);
  const double routine = Capacity();
  is_saturated = false;
  is_followed = true;
  Run(30 * 24h);
  EXPECT_EQ(Capacity(), routine) << "its own margin must not wear it down";
}

SignalCurve CurveOf(double from, double to, const std::function<double(double)>& signal_at) {
  SignalCurve curve;
  Random random(1);
  for (int i = 0; i < 2000; ++i) {
    const double load = random.Between(from, to);
    curve.Add(load, signal_at(load) * random.Between(0.9, 1.1), 0);
  }
  return curve;
}

TEST(Knee, IsExtrapolatedOnlyFromASignalThatGrows) {
  const Knee knee = ExtrapolateKnee(CurveOf(20, 32, [](double load) { return 1 / (50 - load); }), 0.1).value();
  EXPECT_NEAR(knee.load, 40, 1.5);
  EXPECT_LT(knee.low, knee.load);
  EXPECT_LT(knee.load, knee.high);
  EXPECT_FALSE(ExtrapolateKnee(CurveOf(20, 32, [](double) { return 0.05; }), 0.1));
  EXPECT_FALSE(ExtrapolateKnee(CurveOf(20, 32, [](double) { return 0; }), 0.1));
}

TEST(ServiceTime, IsFoundThoughNoReplicaWasQuiet) {
  const auto latency = [](double load) { return 0.03 / (1 - load / 50); };
  EXPECT_NEAR(*ExtrapolateServiceTime(CurveOf(22, 34, latency), 1), 0.03, 0.002);
  EXPECT_NEAR(*ExtrapolateServiceTime(CurveOf(30, 31, latency), 1), 0.075, 0.005) << "too narrow to extrapolate";
  EXPECT_EQ(ExtrapolateServiceTime({}, 1), std::nullopt);
}

TEST(ServiceTime, IsNotMuchTooLowWhereReplicasShareAQueue) {
  for (const int pods : {2, 5, 20, 100}) {
    for (const auto& [from, to] : {std::pair{0.2, 0.6}, {0.4, 0.7}, {0.6, 0.9}, {0.75, 0.95}, {0.88, 0.92}}) {
      const auto latency = [&](double busy) { return Queue(busy * pods, {1}, pods).Latency({}); };
      EXPECT_GT(*ExtrapolateServiceTime(CurveOf(from, to, latency), 1), 0.8) << pods << " pods from " << from;
    }
  }
}

}  // namespace
}  // namespace foresail
