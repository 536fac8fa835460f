#include <gmock/gmock.h>

#include "scaling/decision.h"
#include "tests/support/generated_load.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;
using testing::Each;
using testing::ElementsAre;

// The load needs 20 replicas, and a round lasts 4 minutes.
class Relief : public testing::Test {
 protected:
  // The count at the end of each round.
  std::vector<int> Rounds(int count, std::optional<double> signal) {
    std::vector<int> counts;
    for (int round = 0; round < count; ++round) {
      for (int tick = 0; tick < 16; ++tick) Tick(signal);
      counts.push_back(replicas);
    }
    return counts;
  }

  Cause Tick(std::optional<double> signal) {
    seen.now += 15s;
    seen.workload.readings = {.ready = replicas, .signal = signal};
    const Decision decision = Decide(policy, seen, memory);
    replicas = *decision.desired;
    return decision.cause;
  }

  Policy policy{.kind = PolicyKind::kReactive, .goal = Goal{1, 1min}};
  Observation seen{.now = kMonday, .load = 200, .workload = {.target = 10, .max = 1000}};
  DecisionMemory memory;
  int replicas = 20;
};

TEST_F(Relief, ComesAtOnceAndGoesOnceTheGoalHolds) {
  EXPECT_THAT(Rounds(2, 0.9), Each(20));
  EXPECT_EQ(Tick(2), Cause::kGoal);
  EXPECT_EQ(replicas, 25);
  Tick(0.5);
  EXPECT_EQ(replicas, 25);
  EXPECT_EQ(Rounds(2, 0.5).back(), 20);
}

TEST_F(Relief, EndsIfItDoesNotHelp) {
  EXPECT_THAT(Rounds(7, 5), ElementsAre(25, 32, 40, 40, 40, testing::_, 20));
  EXPECT_THAT(Rounds(100, 5), Each(20));
}

TEST_F(Relief, StaysWhileItHelps) {
  Rounds(2, 90);
  EXPECT_THAT(Rounds(100, 25), Each(40));
}

TEST_F(Relief, OutlastsASignalThatGoesMissing) {
  Rounds(3, 5);
  EXPECT_THAT(Rounds(12, std::nullopt), Each(40));
  EXPECT_EQ(Rounds(3, std::nullopt).back(), 20);
}

TEST_F(Relief, DoesNotGrowOnItselfUnderAFlappingSignal) {
  for (int flap = 0; flap < 50; ++flap) {
    EXPECT_LE(Rounds(1, 5).back(), 40);
    for (int tick = 0; tick < 6; ++tick) Tick(0.5);
  }
}

TEST_F(Relief, WaitsOutASlightBreach) {
  for (int tick = 0; tick < 8; ++tick) EXPECT_NE(Tick(1.1), Cause::kGoal);
  EXPECT_EQ(Rounds(1, 1.1).back(), 25);
}

TEST_F(Relief, IsNotForIdleReplicasOrAMissingSignal) {
  EXPECT_THAT(Rounds(3, std::nullopt), Each(20));
  seen.workload.min = 20;
  seen.load = 10;
  EXPECT_THAT(Rounds(3, 5), Each(20));
}

}  // namespace
}  // namespace foresail
