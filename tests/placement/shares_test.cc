#include "placement/shares.h"

#include <gtest/gtest.h>

#include "bench/placement/generated_problem.h"
#include "placement/cost.h"
#include "series/random.h"

namespace foresail::placement {
namespace {

// One class, of 10 ms on one core, and an instance of each capacity on one large machine.
Problem Pool(double load, const std::vector<double>& capacities) {
  Problem problem{.machines = {{"a", {100, 100}}},
                  .links = {{{}}},
                  .classes = {{"buy", 1, load, {{"web", 0.01, 0, {}}}}},
                  .has_load = true};
  for (const double cpu : capacities) problem.instances.push_back({"web", "web", 0, {cpu, cpu}, {1, 1}, cpu});
  return problem;
}

double ShareOf(const Plan& plan, std::size_t instance, std::size_t slot = 0) {
  for (const Portion& portion : plan[slot]) {
    if (portion.instance == instance) return portion.share;
  }
  return 0;
}

TEST(Shares, ALightLoadAllGoesToTheFastest) { EXPECT_EQ(PlaceShares(Pool(10, {1, 4}), 1), (Plan{{{1, 1}}})); }

// The best split of M/M/1 queues leaves spare rates in the ratio of the roots of their rates: here 50 and 100.
TEST(Shares, AHeavyLoadIsSplitAsQueueingTheorySays) {
  EXPECT_NEAR(ShareOf(PlaceShares(Pool(350, {1, 4}), 1), 0), 50.0 / 350, 0.005);
}

TEST(Shares, AnOverloadIsSpreadByCapacity) { EXPECT_NEAR(ShareOf(PlaceShares(Pool(1000, {1, 4}), 1), 0), 0.2, 0.005); }

TEST(Shares, TheWeightierClassGetsTheFasterInstance) {
  Problem problem = Pool(150, {2, 4});
  problem.classes.push_back({"view", 0.02, 150, problem.classes[0].chain});
  const Plan plan = PlaceShares(problem, 1);
  EXPECT_EQ(ShareOf(plan, 1, 0), 1);
  EXPECT_GT(ShareOf(plan, 0, 1), 0.9);
}

TEST(Replan, KeepsThePlanUnlessANewOneIsClearlyBetter) {
  const Plan present = PlaceShares(Pool(350, {1, 4}), 1);
  EXPECT_NE(Replan(Pool(330, {1, 4}), present, 0, 1), present);
  EXPECT_EQ(Replan(Pool(330, {1, 4}), present, 0.05, 1), present);
  EXPECT_NE(Replan(Pool(100, {1, 4}), present, 0.05, 1), present);
}

TEST(Replan, LeavesAPlanThatOverloadsAnInstanceWhateverTheGainAskedFor) {
  const Problem problem = Pool(365, {1, 4});
  EXPECT_EQ(CostModel(problem).Evaluate(Replan(problem, {{{1, 1}}}, 0.9, 1)).score.excess, 0);
}

TEST(Replan, GivesTheLastInstanceUpEverything) {
  Problem problem = Pool(1000, {1, 4});
  problem.instances[1].up = false;
  EXPECT_EQ(Replan(problem, {{{1, 1}}}, 0.9, 1), (Plan{{{0, 1}}}));
}

TEST(Replan, SharesAlwaysAddUpOverInstancesThatAreUpAndNoPlanIsClearlyWorseThanRoundRobin) {
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    Random random(seed);
    Problem problem = SmallProblem(seed);
    problem.has_load = true;
    Plan plan = RoundRobin(problem);
    for (int round = 0; round < 3; ++round) {
      for (RequestClass& request : problem.classes) request.load = random.Between(0, 150);
      for (Instance& instance : problem.instances) instance.up = true;
      for (const Slot& slot : SlotsOf(problem)) problem.instances[slot.candidates[random.Below(2)]].up = false;
      plan = Replan(problem, plan, 0.05, seed);
      for (const std::vector<Portion>& portions : plan) {
        double sum = 0;
        for (const auto& [instance, share] : portions) sum += problem.instances[instance].up && share > 0 ? share : 2;
        EXPECT_NEAR(sum, 1, 1e-9) << seed;
      }
      const Score even = CostModel(problem).Evaluate(RoundRobin(problem)).score;
      const Score score = CostModel(problem).Evaluate(plan).score;
      EXPECT_FALSE((even < Score{0.95 * score.excess, 0.95 * score.fit})) << seed;
    }
  }
}

}  // namespace
}  // namespace foresail::placement
