#include <gmock/gmock.h>

#include <atomic>

#include "rules/live/cpus.h"
#include "tests/rules/rig.h"

namespace foresail {
namespace {

class Fleet : public testing::Test, public Rig {
 protected:
  void AddSeries(int count) {
    for (int i = 0; i < count; ++i) {
      const Labels labels{{"app", std::to_string(i)}};
      source->series["load"][labels] = Constant(50);
      source->series["replicas"][labels] = Constant(9);
    }
  }

  std::ptrdiff_t CountReady() const {
    const auto snapshot = rule->snapshot();
    return std::count_if(snapshot->series.begin(), snapshot->series.end(),
                         [](const SeriesStatus& series) { return series.state == State::kReady; });
  }
};

TEST_F(Fleet, AnEvaluationDoesNotWaitForCatchingUpAndNothingScalesDownBeforeItsOwn) {
  AddSeries(20);
  Start("history: 3h, scale: {target: 10, current: replicas, hold: 0s}");
  ASSERT_TRUE(rule->CatchUp());  // The history.
  rule->Evaluate();
  EXPECT_EQ(CountReady(), 0);
  EXPECT_EQ(Series(19).desired, 9);
  CatchUp();
  EXPECT_EQ(CountReady(), 20);
}

TEST_F(Fleet, ScalingDownDoesNotWaitForTheTraining) {
  AddSeries(1);
  StartAndCatchUp("model: linear, history: 2d, scale: {target: 10, current: replicas}");
  EXPECT_EQ(Play(std::chrono::minutes(5)).back(), 5);
}

TEST_F(Fleet, AShardSizesItsSlicesForEverySeriesAndFiltersOnlyLongReads) {
  AddSeries(1000);
  const RuleConfig config{.name = "requests", .expr = "load", .engine = {.model = ModelKind::kNaive}};
  rule = std::make_unique<LiveRule>(
      config, source, [this] { return now; }, nullptr, goals, Lineage{.shard = {0, 20}});
  rule->Evaluate();
  ASSERT_TRUE(rule->CatchUp());
  EXPECT_LE(source->queries.back().grid.count, 4000);
  EXPECT_GT(source->queries.back().unwanted.values.size(), 900);

  RuleReader reader(config, *source, {0, 20});
  reader.ReadLive(now, {});
  EXPECT_LT(reader.ReadLoad({now, std::chrono::seconds(15), 8}, {}).size(), 100);
  EXPECT_THAT(source->queries.back().unwanted.values, testing::IsEmpty());
}

TEST(Cpus, TasksStopBeingBegunOnceItIsEnough) {
  std::atomic<int> done = 0;
  const std::vector<std::function<void()>> tasks(100, [&] { ++done; });
  RunSideBySide(tasks, 3, [&] { return done >= 10; });
  EXPECT_GE(done, 10);
  EXPECT_LE(done, 12);
}

TEST(Cpus, TheLimitIsReadFromEitherKindOfControlGroup) {
  const ScratchFolder folder;
  const std::filesystem::path& root = folder.path();
  folder.Write("cpu.max", "250000 100000\n");
  EXPECT_EQ(CpuLimit(root), 2.5);
  folder.Write("cpu.max", "max 100000\n");
  EXPECT_EQ(CpuLimit(root), std::nullopt);

  std::filesystem::remove(root / "cpu.max");
  folder.Write("cpu/cpu.cfs_period_us", "100000\n");
  folder.Write("cpu/cpu.cfs_quota_us", "50000\n");
  EXPECT_EQ(CpuLimit(root), 0.5);
  folder.Write("cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(CpuLimit(root), std::nullopt);
}

TEST(Cpus, OneIsLeftForEvaluations) {
  EXPECT_EQ(SpareCpus(64, 0.5), 1);
  EXPECT_EQ(SpareCpus(64, 4.5), 3);
  EXPECT_EQ(SpareCpus(4, 16), 3);
  EXPECT_EQ(SpareCpus(64, std::nullopt), 8);
}

}  // namespace
}  // namespace foresail
