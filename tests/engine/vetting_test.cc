#include <gmock/gmock.h>

#include <map>

#include "engine/vetting/vetter.h"
#include "tests/support/generated_load.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using enum Vetter::Verdict;

struct Steps : testing::Test {
  // Returns how many steps got each verdict.
  std::map<Vetter::Verdict, int> Play(double load, Duration length) {
    std::map<Vetter::Verdict, int> verdicts;
    for (std::int64_t left = length / settings.step; left > 0; --left)
      ++verdicts[vetter.Judge(settings, next++, {load}, kGap)];
    return verdicts;
  }

  EngineSettings settings;
  Vetter vetter{settings};
  LiveVetting live;
  StepIndex next = StepAt(kMonday, settings.step);
};

TEST_F(Steps, OfASurgeAreFollowedOnceItLastsButNeverLearntFrom) {
  Play(100, 48h);
  for (int wave = 0; wave < 4; ++wave) {
    EXPECT_EQ(Play(5000, 10min), (std::map<Vetter::Verdict, int>{{kWrong, 3}, {kOdd, 7}}));
    EXPECT_EQ(Play(100, 90min)[kSound], 90);
  }
  EXPECT_EQ(vetter.Ceiling(1), 600);
}

TEST_F(Steps, OfAWrongSampleDuringASurgeAreNotFollowed) {
  Play(100, 48h);
  Play(5000, 10min);
  EXPECT_EQ(Play(1e8, 2min)[kWrong], 2);
}

TEST_F(Steps, AtANewLevelAreLearntFromAfterTwoHours) {
  Play(100, 48h);
  Play(5000, 125min);
  EXPECT_EQ(Play(5000, 1h)[kSound], 60);
}

TEST_F(Steps, OfASurgeThatComesDailyAreLearntFromAfterThreeDays) {
  for (int day = 0; day < 3; ++day) {
    Play(100, 24h - 10min);
    Play(5000, 10min);
  }
  Play(100, 24h - 10min);
  EXPECT_EQ(Play(5000, 10min)[kSound], 10);
}

TEST_F(Steps, OfShortSpikesAreBelievedOnceTheyKeepComing) {
  Play(100, 48h);
  for (int spike = 0; spike < 7; ++spike) {
    EXPECT_EQ(Play(2000, 1min)[kWrong], 1);
    Play(100, 1h);
  }
  EXPECT_EQ(Play(2000, 1min)[kSound], 1);
  EXPECT_EQ(Play(1e8, 1min)[kWrong], 1);
}

TEST_F(Steps, OfFalseResetsAreNeverBelievedHoweverOftenTheyCome) {
  Play(100, 48h);
  for (int reset = 0; reset < 100; ++reset) {
    EXPECT_EQ(Play(1e5, 2min)[kWrong], 2);
    Play(100, 4h);
  }
  EXPECT_EQ(vetter.Ceiling(1), 600);
}

TEST_F(Steps, ThatAreRecordedAgainDoNotConfirmThemselves) {
  Play(100, 48h);
  for (int again = 0; again < 10; ++again) EXPECT_EQ(vetter.Judge(settings, next, {1e8}, kGap), kWrong);
}

TEST_F(Steps, AtTheStartOfTheHistoryAreComparedWithThoseThatFollow) {
  std::vector<StepSample> samples(60, {100});
  samples[0] = samples[1] = {1e8};
  vetter.Preview(settings, next, samples, live);
  EXPECT_EQ(Play(1e8, 2min)[kWrong], 2);
  EXPECT_EQ(Play(100, 58min)[kSound], 58);
}

TEST_F(Steps, AreBelievedWhenThereHasBeenNoLoad) {
  Play(0, 48h);
  EXPECT_EQ(Play(100, 1min)[kSound], 1);
}

TEST(Confirmation, IsNotGivenByTwoWrongSamplesFarApart) {
  Confirmation confirmation;
  EXPECT_FALSE(confirmation.Believes(kMonday, 1e6, 100, 90s));
  EXPECT_FALSE(confirmation.Believes(kMonday + 1h, 1e6, 100, 90s));
}

struct Stretch {
  Duration length;
  float load;
  float terms;
  float replicas;
};

TEST(MissingTerms, CarryLoadOnlyIfItFellWithThemAndNoScaleDownExplainsThat) {
  const struct {
    const char* name;
    std::vector<Stretch> after;
    double unseen;
  } cases[] = {
      {"half of the pods are not scraped", {{1h, 500, 10, 20}}, 500},
      {"the rest then carry more", {{10min, 500, 10, 20}, {1h, 900, 10, 20}}, 900},
      {"the rest then carry less", {{10min, 500, 10, 20}, {1h, 100, 10, 20}}, 500},
      {"the busiest went", {{1h, 200, 16, 20}}, 800},
      {"all went, and the sum is or vector(0)", {{1h, 0, 0, 20}}, 1000},
      {"they are just back, and read low", {{1h, 500, 10, 20}, {1min, 700, 20, 20}}, 700},
      {"they have been back for a while", {{1h, 500, 10, 20}, {3min, 1000, 20, 20}}, 0},
      {"they have been gone for half a day", {{12h + 2min, 500, 10, 20}}, 0},
      {"their traffic moved to the rest", {{1min, 700, 10, 20}, {5min, 1000, 10, 20}}, 0},
      {"a rollout left fewer label values", {{5min, 1000, 30, 20}, {5min, 960, 6, 20}}, 0},
      {"a rollout's surge ended as the load fell", {{20min, 1150, 25, 20}, {1h, 700, 20, 20}}, 0},
      {"half went during a rollout", {{5min, 1000, 25, 20}, {1h, 500, 10, 20}}, 500},
      {"half went just after a scale-up", {{5min, 2000, 40, 40}, {1h, 1000, 20, 40}}, 1000},
      {"idle series expired minutes after the load fell", {{3min, 250, 20, 20}, {1h, 250, 10, 20}}, 0},
      {"one went for a moment, and then half", {{1min, 1000, 18, 20}, {4min, 1000, 20, 20}, {1h, 500, 10, 20}}, 500},
      {"they came back and went again", {{2h, 500, 10, 20}, {10min, 1000, 20, 20}, {1h, 500, 10, 20}}, 500},
      {"the load fell alone", {{1h, 500, 20, 20}}, 0},
      {"the workload was scaled down", {{1min, 500, 10, 10}}, 0},
      {"its pods took minutes to stop", {{8min, 900, 20, 10}, {1min, 500, 10, 10}}, 0},
      {"more went than it stopped", {{1h, 400, 5, 10}}, 600},
  };
  for (const auto& c : cases) {
    MissingTerms terms(1min);
    Timestamp now = kMonday;
    double unseen = 0;
    const auto play = [&](const Stretch& stretch) {
      for (const Timestamp end = now + stretch.length; now < end;) {
        unseen = terms.Pass({now += 1min, stretch.load, stretch.terms, stretch.replicas});
      }
    };
    play({1h, 1000, 20, 20});
    std::for_each(c.after.begin(), c.after.end(), play);
    EXPECT_NEAR(unseen, c.unseen, 0.01) << c.name;
  }
}

TEST(MissingTerms, AreNotSeenInTheRolloutsOfANoisyFallingLoad) {
  MissingTerms terms(2min);
  for (int minute = 0; minute < 1440; ++minute) {
    const Timestamp now = kMonday + minute * 1min;
    const auto load = static_cast<float>(1000 * std::exp(-minute / 300.0) * Noise(now, 0.15));
    ASSERT_EQ(terms.Pass({now, load, minute % 90 > 75 ? 10.0F : 8.0F, 8}), 0) << minute;
  }
}

TEST_F(Steps, OfAYoungSeriesShowALossByTheirWholeRates) {
  settings.policy.emplace();
  Vetter young(settings);
  for (const double load : {200, 900, 1000}) young.Judge(settings, next++, {.load = load, .terms = 10}, 10);
  for (int minute = 0; minute < 10; ++minute) young.Judge(settings, next++, {.load = 500, .terms = 5}, 10);
  EXPECT_EQ(young.Weigh(settings, StartOf(next, 1min), {.load = 500, .terms = 5}, 10, live).unseen, 500);
}

TEST(MissingTerms, OfAGatewayAreNotExplainedByAScaleDown) {
  MissingTerms terms(1min);
  terms.Pass({kMonday, 1000, 2, 20});
  EXPECT_EQ(terms.Pass({kMonday + 1min, 500, 1, 10}), 500);
}

// A day of a noisy load, with the replicas that an HPA would run.
std::string ProblemOf(int seed, const std::function<double(double total, double replicas, int minute)>& expr) {
  TotalWatch watch(1min);
  double replicas = 1;
  for (int minute = 0; minute < 1440; ++minute) {
    const Timestamp now = kMonday + seed * 24h + minute * 1min;
    const double total = (500 - 300 * std::cos(minute / 229.0)) * Noise(now, 0.03);
    if (const double needed = std::ceil(total / 50); std::abs(needed / replicas - 1) > 0.1 && minute % 5 == 0) {
      replicas = needed;
    }
    watch.Pass(now, expr(total, replicas, minute), replicas);
  }
  return watch.Problem();
}

TEST(TotalWatch, TellsATotalFromALoadPerReplicaAndFromACounter) {
  for (int seed = 0; seed < 20; ++seed) {
    EXPECT_EQ(ProblemOf(seed, [](double total, double, int) { return total; }), "") << seed;
    EXPECT_THAT(ProblemOf(seed, [](double total, double replicas, int) { return total / replicas; }),
                HasSubstr("a load per replica"))
        << seed;
  }
  EXPECT_THAT(ProblemOf(0, [](double, double, int minute) { return minute % 600; }), HasSubstr("like a counter's"));
}

}  // namespace
}  // namespace foresail
