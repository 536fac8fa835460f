#include "simulation/replay/replay.h"

#include <gmock/gmock.h>

#include "simulation/replay/advice.h"
#include "tests/support/generated_load.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

const Workload kWithSlo{.target = 5, .max = 500, .slo = Slo{{0.2}, 1}};

// The last day of four, by the simple models, which need no training.
Replay ReplayOf(const std::function<double(Timestamp)>& load, const Workload& workload,
                const Policy& policy = {.delay = kTick}) {
  Trace trace;
  for (Timestamp time = kMonday; time < kMonday + 96h; time += 1min) trace.samples.push_back({time, load(time)});
  return RunReplay(Recording::FromTrace(trace, 1min), {.engine = {.model = ModelKind::kSeasonal, .policy = policy},
                                                       .workloads = {{{}, workload}},
                                                       .test_from = kMonday + 72h});
}

TEST(Replay, FindsThatForesailHelpsWithSharpDailyEdges) {
  const Replay replay = ReplayOf(NoisyOfficeHours, kWithSlo);
  const SeriesReplay& series = replay.series.front();
  EXPECT_LT(series.Find("foresail")->outcome.LateShare(), 0.005);
  EXPECT_GT(series.Find("hpa90")->outcome.LateShare(), 0.005);
  EXPECT_EQ(Advise(replay, series).word, "foresail");
  EXPECT_EQ(series.Find(kBestHpa)->outcome.replica_hours, series.best_hpa->outcome.replica_hours);
  for (const TriedHpa& other : series.frontier) {
    if (other.outcome.replica_hours >= series.best_hpa->outcome.replica_hours) break;
    EXPECT_GT(other.outcome.late, series.Find("foresail")->outcome.late);
  }
}

TEST(Replay, SaysToKeepTheHpaWhenThatIsTrue) {
  const Replay replay = ReplayOf([](Timestamp) { return 100; }, kWithSlo);
  const SeriesReplay& series = replay.series.front();
  EXPECT_NEAR(series.Find("foresail")->outcome.replica_hours, 21 * 24, 1e-6);
  EXPECT_NEAR(series.Find("hpa50")->outcome.replica_hours, 40 * 24, 1e-6);
  EXPECT_EQ(Advise(replay, series).sentences.front(),
            "Keep your HPA, with these settings: minReplicas and maxReplicas both 21.");
}

TEST(Replay, KeepsALoadThatJustFitsItsCapacityClearOfTheBackstop) {
  const Replay replay = ReplayOf([](Timestamp) { return 700; }, {.target = 70, .capacity = 70},
                                 {.delay = kTick, .target_is_capacity = true});
  EXPECT_THAT(replay.series.front().runs.front().replicas, testing::Each(11));
}

TEST(Replay, SaysWhenMaxIsTooLowForAnything) {
  const Replay replay = ReplayOf(OfficeHours, {.target = 10, .max = 20});
  EXPECT_THAT(Advise(replay, replay.series.front()).sentences.front(), HasSubstr("any HPA with at most 20 replicas"));
  // From 09:00 to 17:00, 20 pods serve 20 * 10 / 0.7 of 500.
  EXPECT_NEAR(replay.series.front().runs.front().outcome.LateShare(), 8 * (500 - 200 / 0.7) / (8 * 500 + 16 * 100),
              1e-3);
}

TEST(Replay, LetsNoDecisionSeeTheFuture) {
  const Timestamp cut = kMonday + 84h;
  const auto altered = [&](Timestamp time) { return NoisyOfficeHours(time) * (time >= cut ? 3 : 1); };
  const Replay before = ReplayOf(NoisyOfficeHours, kWithSlo);
  const Replay after = ReplayOf(altered, kWithSlo);
  for (const char* name : {"foresail", "hybrid", "twin", "reactive", "hpa70"}) {
    const std::vector<int>& plain = before.series.front().Find(name)->replicas;
    const auto moved = std::mismatch(plain.begin(), plain.end(), after.series.front().Find(name)->replicas.begin());
    EXPECT_EQ(before.start + (moved.first - plain.begin()) * kTick, cut + kTick) << name;
  }
}

TEST(Replay, ScalesToZeroAtNightAndBackBeforeTheRamp) {
  const auto daytime = [](Timestamp time) { return (OfficeHours(time) - 100) * Noise(time, 0.03); };
  for (Workload workload : {kWithSlo, Workload{.target = 10}}) {
    workload.min = 0;
    const Replay replay = ReplayOf(daytime, workload);
    const foresail::Run& run = replay.series.front().runs.front();
    EXPECT_EQ(run.replicas[3h / kTick], 0);
    EXPECT_GE(run.replicas[(9h - 2min) / kTick], 1);
    EXPECT_GE(run.ready[(17h - 1min) / kTick], 40);
    EXPECT_EQ(run.replicas[20h / kTick], 0);
    EXPECT_LT(run.outcome.LateShare(), 0.01);
  }
}

// The share of the count that is left at its lowest, while a noisy load is cut for a time and just after.
double KeptThrough(double noise, double share_left, Duration length, const Workload& workload) {
  const Timestamp cut = kMonday + 84h;
  const auto load = [&](Timestamp t) {
    return 1000 * Noise(t, noise) * (t >= cut && t < cut + length ? share_left : 1);
  };
  const Replay replay = ReplayOf(load, workload);
  // For a minute the HPA may still act on what was decided before the cut.
  const auto first = replay.series.front().runs.front().replicas.begin() + (cut + 1min - replay.start) / kTick;
  return 1.0 * *std::min_element(first, first + (length + 1min) / kTick) / *first;
}

TEST(Replay, NeitherADipNorAnOutageInANoisyLoadRemovesPods) {
  for (const Workload& workload : {kWithSlo, Workload{.target = 10, .max = 500}}) {
    EXPECT_GE(KeptThrough(0.03, 0.6, 2min, workload), 1);
    EXPECT_GE(KeptThrough(0.2, 0.1, 10min, workload), 1);
  }
}

TEST(Replay, IsNotBlindedByOneWildSample) {
  const auto surging = [](Timestamp t) { return t.time_since_epoch() % 47min < 3min ? 300 : 100; };
  const Replay replay = ReplayOf([&](Timestamp t) { return t == kMonday + 50h ? 1e5 : surging(t); }, kWithSlo);
  EXPECT_LT(replay.series.front().runs.front().outcome.LateShare(), 0.01);
}

TEST(Replay, NoiseAroundAWholeNumberMovesTheCountNoMoreThanAnHpas) {
  for (const double replicas : {2, 10, 40}) {
    for (const double deviation : {0.01, 0.05, 0.15}) {
      const auto noisy = [&](Timestamp time) { return 10 * replicas * Noise(time, deviation); };
      const Replay replay = ReplayOf(noisy, {.target = 10, .max = 500});
      const SeriesReplay& series = replay.series.front();
      // Unlike the HPA we never leave the live load short, so a record peak may add one replica.
      EXPECT_LE(series.Find("foresail")->outcome.scaling_events,
                std::max(1, series.Find("hpa70")->outcome.scaling_events))
          << replicas << " replicas, deviation " << deviation;
    }
  }
}

}  // namespace
}  // namespace foresail
