#include "placement/cost.h"

#include <gmock/gmock.h>

#include "placement/shortage.h"

namespace foresail::placement {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr double kClose = 1e-12;

// Machines a and b are 1 MB/s and 2,000 km, or 10 ms, apart. web calls stock and pay at once, and then orders.
Problem Diamond() {
  const Link between{.bandwidth = 1e6, .distance = 2000};
  return {.machines = {{"a", {10, 20}}, {"b", {20, 20}}},
          .links = {{{}, between}, {between, {}}},
          .instances = {{"web", "web", 0, {2, 4}, {0.5, 0.25}, 2},
                        {"stock", "stock", 0, {1, 2}, {1, 1}, 1},
                        {"pay-near", "pay", 0, {1, 2}, {1, 0.5}, 1},
                        {"pay-far", "pay", 1, {4, 4}, {0.5, 0.5}, 4},
                        {"orders", "orders", 1, {2, 2}, {1, 1}, 2}},
          .classes =
              {{"buy",
                0.9,
                0,
                {{"web", 0.2, 0, {}}, {"stock", 0.1, 5e4, {0}}, {"pay", 0.4, 2e4, {0}}, {"orders", 0.1, 3e4, {1, 2}}}}},
          .objective = Objective::kPaper};
}

const Plan kNear{{{0, 1}}, {{1, 1}}, {{2, 1}}, {{4, 1}}};
const Plan kFar{{{0, 1}}, {{1, 1}}, {{3, 1}}, {{4, 1}}};

Cost CostOf(const Problem& problem, const Plan& plan) { return CostModel(problem).Evaluate(plan); }

TEST(Cost, LatencyIsTheSlowestBranchWithItsHops) {
  // web 0.1, then pay 0.4 rather than stock 0.1, a hop of 0.03 + 0.01, and orders 0.05.
  EXPECT_NEAR(CostOf(Diamond(), kNear).classes[0].latency, 0.59, kClose);
  // By pay, 0.1 + (0.02 + 0.01) + 0.1 = 0.23. By stock, 0.1 + 0.1 + (0.03 + 0.01) = 0.24. Then orders.
  EXPECT_NEAR(CostOf(Diamond(), kFar).classes[0].latency, 0.29, kClose);
}

TEST(Cost, ResourceUseCountsEveryBranch) {
  // web (1 + 1) x 0.1, stock 3 x 0.1, pay (1 + 1) x 0.4 or (2 + 2) x 0.1, and orders 4 x 0.05.
  EXPECT_NEAR(CostOf(Diamond(), kNear).classes[0].resource_use, 1.5, kClose);
  EXPECT_NEAR(CostOf(Diamond(), kFar).classes[0].resource_use, 1.1, kClose);
}

TEST(Cost, ImbalanceIsTheVarianceOfTheMachinesShares) {
  // a has 4/10 and 8/20, so 0.4, and b has 0.1. Each is 0.15 from their mean.
  EXPECT_NEAR(CostOf(Diamond(), kNear).imbalance, 0.0225, kClose);
  Problem problem = Diamond();
  problem.machines[1].used = {4, 0};  // Now 0.2.
  problem.machines.push_back({.name = "gone", .up = false});
  problem.links.assign(3, std::vector<Link>(3));
  EXPECT_NEAR(CostOf(problem, kNear).imbalance, 0.01, kClose);
}

TEST(Cost, ThePapersFitIsZeroInBalanceHoweverSlow) {
  EXPECT_NEAR(CostOf(Diamond(), kNear).score.fit, 0.9 * (0.59 + 1.5) / 2 * 0.0225, kClose);
  EXPECT_NEAR(CostOf(Diamond(), kFar).score.fit, 0, kClose);  // Both machines are at 0.3.
}

TEST(Cost, TheDefaultFitIsRelativeToRoundRobin) {
  Problem problem = Diamond();
  problem.objective = Objective::kNormalised;
  // Half by each pay: 0.1 + 0.015 + 0.25 + 0.02 + 0.05, and the mean of 1.5 and 1.1.
  const Cost even = CostOf(problem, RoundRobin(problem));
  EXPECT_NEAR(even.classes[0].latency, 0.435, kClose);
  EXPECT_NEAR(even.classes[0].resource_use, 1.3, kClose);
  EXPECT_NEAR(CostOf(problem, kNear).score.fit, 0.9 * (0.59 / 0.435 + 1.5 / 1.3) / 2 * 1.0225, kClose);
  EXPECT_NEAR(CostOf(problem, kFar).score.fit, 0.9 * (0.29 / 0.435 + 1.1 / 1.3) / 2, kClose);
}

TEST(Cost, ClassesAddUpByWeightAndShareTheirInstances) {
  Problem problem = Diamond();
  problem.classes.push_back({"view", 0.1, 0, {{"web", 0.6, 0, {}}}});
  Plan plan = kNear;
  plan.push_back({{0, 1}});
  const Cost cost = CostOf(problem, plan);
  EXPECT_NEAR(cost.score.fit, (0.9 * (0.59 + 1.5) + 0.1 * (0.3 + 0.6)) / 2 * 0.0225, kClose);
  EXPECT_NEAR(MeanByWeight(problem, cost).latency, 0.9 * 0.59 + 0.1 * 0.3, kClose);
}

TEST(Cost, LoadSlowsAnInstanceAsAQueue) {
  Problem problem = Diamond();
  problem.has_load = true;
  problem.classes[0].load = 2;
  const Cost cost = CostOf(problem, kNear);
  EXPECT_NEAR(cost.utilisation[2], 0.8, kClose);
  EXPECT_NEAR(cost.classes[0].latency, 0.1 / 0.8 + 0.4 / 0.2 + 0.04 + 0.05 / 0.9, kClose);
  EXPECT_NEAR(cost.machines[0].cpu, (0.4 + 0.2 + 0.8) / 10, kClose);
  EXPECT_EQ(cost.score.excess, 0);
}

TEST(Cost, AnEvaluationLeavesNothingForTheNext) {
  const Problem problem = Diamond();
  CostModel model(problem);
  model.Evaluate(kFar);
  EXPECT_EQ(model.Evaluate(kNear).score.fit, CostOf(problem, kNear).score.fit);
}

TEST(Shortage, NamesTheResource) {
  Problem problem = Diamond();
  problem.machines[0].size.memory = 8;
  EXPECT_THAT(DescribeShortages(problem, CostOf(problem, kNear)), IsEmpty());
  problem.machines[0].size.memory = 7;
  EXPECT_THAT(DescribeShortages(problem, CostOf(problem, kNear)),
              ElementsAre("machine a is short of memory: it has 7, and the best plan found needs 8"));
  EXPECT_TRUE(CostOf(problem, kFar).score < CostOf(problem, kNear).score);

  problem = Diamond();
  problem.has_load = true;
  problem.max_utilisation = 0.5;
  problem.classes[0].load = 6;
  EXPECT_THAT(
      DescribeShortages(problem, CostOf(problem, kFar)),
      ElementsAre(HasSubstr("service pay"),
                  HasSubstr("service stock is short of capacity: at a max_utilisation of 0.5 the load needs 1.2"),
                  HasSubstr("service web")));
}

}  // namespace
}  // namespace foresail::placement
