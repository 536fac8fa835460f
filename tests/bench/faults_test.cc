#include <gtest/gtest.h>
#include <spdlog/spdlog.h>

#include "bench/faults/world.h"

// On the simulation's one thread, a rule that waits for a reply runs the others, so their locks nest in any order.
extern "C" const char* __tsan_default_options() { return "detect_deadlocks=0"; }

namespace foresail::faults {
namespace {

constexpr int kSchedulesPerCase = 50;

class Schedules : public testing::TestWithParam<int> {};

TEST_P(Schedules, BreakNoPromise) {
  spdlog::set_level(spdlog::level::off);
  std::int64_t falls = 0;
  for (int seed = GetParam(); seed < GetParam() + kSchedulesPerCase; ++seed) {
    const Schedule schedule(seed);
    const Outcome outcome = Simulate(schedule);
    EXPECT_FALSE(outcome.violation) << schedule.Describe() << *outcome.violation
                                    << "\nTo repeat it: scripts/bench faults --seed " << seed;
    falls += outcome.falls;
  }
  EXPECT_GT(falls, kSchedulesPerCase);
}

TEST(Schedule, ThatOnceBrokeAPromiseNoLongerDoes) {
  spdlog::set_level(spdlog::level::off);
  EXPECT_EQ(Simulate(Schedule(1076)).violation, std::nullopt);  // A withdrawn count came back as the clock caught up.
  EXPECT_EQ(Simulate(Schedule(9927)).violation, std::nullopt);  // A jump ahead cut short the wait after a restart.
}

INSTANTIATE_TEST_SUITE_P(FromSeed, Schedules, testing::Range(1, 301, kSchedulesPerCase));

}  // namespace
}  // namespace foresail::faults
