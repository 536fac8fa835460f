#include "scaling/queueing/sizing.h"

#include <gmock/gmock.h>

#include <random>

#include "scaling/queueing/notation.h"
#include "scaling/queueing/queue.h"
#include "scaling/queueing/shared_goal.h"
#include "scaling/shipped_hpa.h"
#include "series/error.h"

namespace foresail {
namespace {

class Sizing : public testing::Test {
 protected:
  double Between(double low, double high) {
    return low * std::pow(high / low, std::generate_canonical<double, 53>(random));
  }

  std::mt19937_64 random{1};
};

TEST_F(Sizing, FindsTheFewestThatMeetTheGoalByEitherSearch) {
  for (int i = 0; i < 500; ++i) {
    Slo slo{.service = {Between(0.01, 2), static_cast<int>(Between(1, 50)), i % 3 == 0 ? Between(0.1, 3) : 1}};
    if (i % 2 == 0) slo.percentile = 1 - Between(0.001, 0.5);
    slo.latency = LeastLatency(slo.service, slo.percentile) * Between(1.001, 10);
    const double load = Between(0.01, 20'000);
    const int fewest = FewestReplicas(load, slo);
    ASSERT_LE(Queue(load, slo.service, fewest).Latency(slo.percentile), slo.latency) << i;
    ASSERT_GT(Queue(load, slo.service, fewest - 1).Latency(slo.percentile), slo.latency) << i;
    ASSERT_EQ(SearchReplicas(load, slo, 0, kMostReplicas), fewest) << i;
    ASSERT_GE(BreakingLoad(fewest, slo), load) << i;
    ASSERT_LT(BreakingLoad(fewest - 1, slo), load) << i;
  }
}

TEST_F(Sizing, SearchesAHugePoolOnThreadsAndKeepsToItsBounds) {
  const Slo slo{.service = {0.2, 100}, .latency = 0.2001};
  EXPECT_EQ(SearchReplicas(2e7, slo, 1, kMostReplicas), FewestReplicas(2e7, slo));
  EXPECT_EQ(SearchReplicas(1, slo, 7, 9), 7);
  EXPECT_EQ(SearchReplicas(2e7, slo, 7, 9), kOutOfReach);
}

TEST_F(Sizing, SaysWhatIsOutOfReach) {
  EXPECT_EQ(FewestReplicas(1, {{0.2}, 0.2}), kOutOfReach);
  EXPECT_EQ(FewestReplicas(1, {{0.2}, 0.9, 0.99}), kOutOfReach);
  EXPECT_EQ(FewestReplicas(1e18, {{0.2}, 1}), kOutOfReach);
  EXPECT_EQ(FewestReplicas(0, {{0.2}, 1}), 0);
  EXPECT_EQ(DescribeUnattainable({{0.2}, 0.9, 0.99}),
            "the goal of 900ms is out of reach: with no queueing at all, a service time of 200ms gives a p99 latency "
            "of 921ms");
}

double MeanLatency(const std::vector<Demand>& demands, const std::array<int, 3>& counts) {
  double jobs = 0;
  double load = 0;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    jobs += Queue(demands[i].load, demands[i].service, counts[i]).Steady().jobs;
    load += demands[i].load;
  }
  return jobs / load;
}

int FewestByTryingAll(const std::vector<Demand>& demands, double goal) {
  constexpr int kMost = 16;
  int fewest = 3 * kMost;
  for (int code = 0; code < kMost * kMost * kMost; ++code) {
    const std::array counts{1 + code % kMost, 1 + code / kMost % kMost, 1 + code / kMost / kMost};
    if (MeanLatency(demands, counts) <= goal) fewest = std::min(fewest, counts[0] + counts[1] + counts[2]);
  }
  return fewest;
}

TEST_F(Sizing, MeetsASharedGoalWithTheFewestPodsInTotal) {
  for (int i = 0; i < 100; ++i) {
    std::vector<Demand> demands(3);
    for (Demand& demand : demands) demand = {Between(1, 30), {Between(0.02, 0.3)}};
    const double goal = MeanLatency(demands, {99, 99, 99}) * Between(1.05, 3);
    const std::vector<double> latencies = SplitLatency(demands, goal).latencies;
    std::array<int, 3> counts{};
    for (int j = 0; j < 3; ++j) counts[j] = FewestReplicas(demands[j].load, {demands[j].service, latencies[j]});
    ASSERT_LE(MeanLatency(demands, counts), goal) << i;
    ASSERT_EQ(counts[0] + counts[1] + counts[2], FewestByTryingAll(demands, goal)) << i;
  }
}

TEST_F(Sizing, AsksNoMorePodsThanHelpForASharedGoalThatIsOutOfReach) {
  const Split too_slow = SplitLatency(std::vector<Demand>{{10, {0.2}}, {10, {0.4}}}, 0.29);
  EXPECT_TRUE(too_slow.out_of_reach && !too_slow.overloaded);
  EXPECT_EQ(FewestReplicas(10, {{0.2}, too_slow.latencies[0]}), 5);
  const Split too_few = SplitLatency(std::vector<Demand>{{100, {0.2}, 1, 5}, {50, {0.2}}}, 1);
  EXPECT_TRUE(too_few.out_of_reach && too_few.overloaded);
}

TEST_F(Sizing, PutsTheBackstopJustAboveThePlannedUtilisation) {
  EXPECT_EQ(CpuBackstopFor({{0.25}, 0.49}, 1), 50);  // One pod: 1 - 0.25 / 0.49 is 48.98%.
  EXPECT_EQ(CpuBackstopFor({{0.2}, 1}, 500), 99);
}

TEST(Notation, ReadsLatenciesAndSharesAsPeopleWriteThem) {
  for (const char* text : {"1500ms", "1.5s", "1s500ms"}) EXPECT_EQ(ParseLatency(text), 1.5) << text;
  for (const char* text : {"0.95", "95", "95%", "p95"}) EXPECT_EQ(ParseShare(text), 0.95) << text;
  for (const char* text : {"", "0", "-1s", "nan", "inf", "2d", "500", "fast"})
    EXPECT_THROW(ParseLatency(text), InputError);
  for (const char* text : {"", "1", "100", "5", "0.95s", "nan"}) EXPECT_THROW(ParseShare(text), InputError) << text;
}

}  // namespace
}  // namespace foresail
