#include <gmock/gmock.h>

#include <atomic>

#include "rules/live/cpus.h"
#include "tests/rules/rig.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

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

class FirstStart : public Fleet {
 protected:
  // The first series has this load. `others_wait` puts its tuning off.
  void StartAmongMany(const FakeSource::Values& load, double replicas) {
    AddSeries(Engine::kFew + 1);
    source->series["load"][{{"app", "0"}}] = load;
    source->series["replicas"][{{"app", "0"}}] = Constant(replicas);
    Start(kKeys);
    for (int evaluation = 0; evaluation < 60; ++evaluation, now += 15s, rule->Evaluate()) {
      while (rule->CatchUp({}, /*others_wait=*/true)) {
      }
    }
  }

  static constexpr std::string_view kKeys = "model: holt, history: 3d, scale: {capacity: 10, current: replicas}";
};

TEST_F(FirstStart, ForecastsAndLetsSpareReplicasGoBeforeItTunes) {
  StartAmongMany(Constant(100), 50);
  EXPECT_EQ(CountReady(), Engine::kFew + 1);
  EXPECT_FALSE(Series().decision->tuning);
  EXPECT_EQ(Series().desired, 15) << "at 70% of the capacity";
  EXPECT_EQ(Series().decision->cause, Cause::kUntuned);
  CatchUp();
  EXPECT_TRUE(Series().decision->tuning);
  EXPECT_LE(Series().desired, 15) << "it does not start again from the 50 that still run";
  EXPECT_EQ(Play(5min).back(), 11);
}

TEST_F(FirstStart, AddsNoReplicaForWantOfTuning) {
  StartAmongMany(Constant(100), 12);
  EXPECT_EQ(Series().desired, 12);
}

TEST_F(FirstStart, KeepsTheReplicasOfALoadThatNoReactiveRuleWouldServe) {
  const auto surging = [](Timestamp t) { return (t - kMonday + 1h) % 110min < 3min ? 450 : 80; };
  StartAmongMany(surging, 50);
  EXPECT_EQ(Series().load, 80);
  EXPECT_EQ(Series().desired, 50);
}

TEST_F(FirstStart, HoldsThroughAnOutageThatBeganBeforeIt) {
  StartAmongMany([outage = now - 5min](Timestamp t) { return t < outage ? 400 : 20; }, 45);
  EXPECT_GE(Series().desired, 40);
}

TEST_F(FirstStart, EndsAsAStartWithNoOtherSeriesWould) {
  StartAmongMany(NoisyOfficeHours, 12);
  CatchUp();
  Rig alone;
  alone.now = now;
  alone.SetLoad(NoisyOfficeHours);
  alone.SetCurrent(12);
  alone.StartAndCatchUp(kKeys);
  Play(10min);
  alone.Play(10min);
  EXPECT_EQ(Play(1h), alone.Play(1h));
  EXPECT_NEAR(Series().accuracy->error, alone.Series().accuracy->error, 0.01);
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
