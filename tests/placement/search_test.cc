#include <gtest/gtest.h>

#include "bench/placement/generated_problem.h"
#include "bench/placement/rivals.h"
#include "placement/fish_swarm.h"
#include "placement/solve.h"

namespace foresail::placement {
namespace {

Score BestOf(const Problem& problem, int evaluations, const auto& method) {
  Search search(problem, evaluations, 1);
  method(search);
  return search.best_score();
}

// It gets fewer evaluations than the smallest problem has choices.
TEST(Search, ComesWithinOnePercentOfTheOptimumOnAHundredProblems) {
  for (std::uint64_t seed = 1; seed <= 100; ++seed) {
    const Problem problem = SmallProblem(seed);
    const Score optimum = BestOf(problem, 65'536, [](Search& search) { ASSERT_TRUE(TryAll(search)); });
    const Score found = BestOf(problem, 5000, RunDefaultSearch);
    EXPECT_NEAR(found.excess, optimum.excess, 1e-9) << seed;
    EXPECT_NEAR(found.fit, optimum.fit, 0.01 * optimum.fit) << seed;
  }
}

TEST(Search, TriesEachChoiceOfASmallProblemOnce) {
  const Problem problem = SmallProblem(1);
  int choices = 1;
  for (const Slot& slot : SlotsOf(problem)) choices *= static_cast<int>(slot.candidates.size());
  Search search(problem, choices + 5, 1);
  EXPECT_TRUE(TryAll(search));
  EXPECT_EQ(search.evaluations_left(), 5);
  EXPECT_FALSE(TryAll(search));
  EXPECT_TRUE(ChooseInstances(problem, 1).exact);
}

TEST(Search, TheSameSeedGivesTheSameAnswer) {
  const Problem problem = PaperProblem(2, 20, 1);
  const auto swim = [&](std::uint64_t seed) {
    Search search(problem, 3000, seed);
    RunFishSwarm(search);
    return search.best();
  };
  EXPECT_EQ(swim(7), swim(7));
  EXPECT_NE(swim(7), swim(8));
  const Solution solution = ChooseInstances(problem, 7);
  EXPECT_FALSE(solution.exact);
  EXPECT_EQ(solution.plan, ChooseInstances(problem, 7).plan);
}

TEST(Search, EveryMethodSpendsItsEvaluationsAndBeatsGuessing) {
  constexpr int kSpent = 20'000;
  const Problem problem = PaperProblem(3, 20, 2);
  const Score guessed = BestOf(problem, kSpent, [](Search& search) {
    while (search.evaluations_left() > 0) search.Try(search.RandomChoice());
  });
  const auto swarm = +[](Search& search) { RunFishSwarm(search); };
  for (const auto method : {RunDefaultSearch, swarm, RunParticleSwarm, RunGeneticAlgorithm, RunGreedy}) {
    Search search(problem, kSpent, 1);
    method(search);
    EXPECT_EQ(search.evaluations_left(), 0);
    EXPECT_LT(search.best_score().fit, guessed.fit);
  }
}

TEST(Search, NeverChoosesAnInstanceThatIsDown) {
  Problem problem = SmallProblem(3);
  const std::size_t favourite = ChooseInstances(problem, 1).plan[0][0].instance;
  problem.instances[favourite].up = false;
  EXPECT_NE(ChooseInstances(problem, 1).plan[0][0].instance, favourite);
}

}  // namespace
}  // namespace foresail::placement
