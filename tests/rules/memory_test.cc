#include <gmock/gmock.h>
#include <malloc.h>
#include <spdlog/spdlog.h>

#include "tests/rules/rig.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

std::size_t BytesInUse() {
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

struct Memory : testing::Test, Rig {};

TEST_F(Memory, IsFlatOverAHundredRetrainingsAndUnderChurn) {
  if (BytesInUse() == 0) GTEST_SKIP() << "a sanitizer has replaced the allocator that is measured";
  spdlog::set_level(spdlog::level::warn);
  store = OpenStorage(folder.path() / "models");
  Start("model: linear, history: 10h, scale: {target: 10}");
  std::size_t after_twenty = 0;
  for (int day = 1; day <= 100; ++day) {
    source->series["load"] = {{{{"release", std::to_string(day)}}, NoisyOfficeHours}};
    now += 24h;
    Play(30s);
    rule->TrainIfDue();
    Play(15s);
    source->queries.clear();
    if (day == 20) after_twenty = BytesInUse();
  }
  EXPECT_EQ(rule->snapshot()->counters.trainings, 100);
  EXPECT_EQ(Series().labels.Get("release"), "100");
  // Less than a tenth of one series, or of one model, for each day.
  EXPECT_LT(BytesInUse(), after_twenty + (64 << 10));
}

}  // namespace
}  // namespace foresail
