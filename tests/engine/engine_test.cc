#include "engine/engine.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "engine/saved_series.h"
#include "tests/support/generated_load.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

constexpr StepIndex kFirstLiveStep = StepAt(kMonday, 1min);

std::string Bytes(const Engine& engine) {
  std::string all;
  for (const auto& [labels, state] : engine.series()) all += EncodeSeries(labels, state);
  return all;
}

Engine SavedAndLoaded(const Engine& engine, const EngineSettings& settings) {
  Engine::AllSeries series;
  for (const auto& [labels, state] : engine.series()) series.insert(DecodeSeries(EncodeSeries(labels, state), {}, {}));
  Engine loaded(settings);
  loaded.Restore(std::move(series));
  return loaded;
}

// All that a user could see.
std::string Shown(std::span<const SeriesStatus> statuses) {
  std::string shown;
  for (const SeriesStatus& one : statuses) {
    shown += fmt::format("{} {} {} {} {}", one.labels.ToString(), one.reason, one.explanation, one.belief.unseen,
                         one.history_held.count());
    for (const Band& band : one.forecast.value_or(Forecast{}).bands)
      shown += fmt::format(" {} {} {}", band.p50, band.p90, band.p99);
    if (one.outlook) shown += fmt::format(" {}", one.outlook->ToForecast().bands.back().p99);
    if (one.accuracy) shown += fmt::format(" {} {}", one.accuracy->error, one.accuracy->p90_coverage);
    for (const CountChange& change : one.counts.Read(one.trail.End(), 1h))
      shown += fmt::format(" {} {}", FormatTime(change.time), change.count.value_or(-1));
    shown += '\n';
  }
  return shown;
}

// A seeded rule, whose load meets surges, outages, gaps, lost pods and wrong samples.
class World {
 public:
  explicit World(unsigned seed) : random_(seed) {
    settings.history = 30h;
    settings.policy = Policy{.kind = Roll(2) == 0 ? PolicyKind::kForesail : kPolicyKinds.at(Roll(4))};
    if (Roll(2) == 0) sample_.workload->slo = Slo{{0.1}, 1};
    has_current_ = Roll(2) == 0;
    for (int minute = -1800; minute < 0; ++minute) history_.push_back({.load = NextLoad(kMonday + minute * 1min)});
  }

  int Roll(int sides) { return static_cast<int>(random_() % sides); }

  Engine Start(std::span<const PolicyKind> kinds = {}) const {
    Engine engine(settings, kinds);
    engine.Record({}, kFirstLiveStep - std::ssize(history_), history_);
    return engine;
  }

  void Tick() {
    now += 15s;
    sample_.load = NextLoad(now);
    sample_.terms = terms_;
    sample_.stalled = Roll(100) == 0;
    sample_.workload->healthy = Roll(100) > 0;
    const double queue = Roll(20) == 0 ? Roll(500) : 0;  // Seldom, as the twin takes long to work out its draining.
    sample_.workload->readings.queue_length = Roll(50) > 0 ? std::optional(queue) : std::nullopt;
    if (has_current_ && Roll(8) == 0) sample_.workload->current = 10 + Roll(30);
  }

  std::span<const LiveSample> Feed(Engine& engine) const {
    const StepIndex step = StepAt(now, 1min);
    const std::array instants{sample_.load};
    if (StartOf(step, 1min) == now) {
      engine.Record(
          {}, step - 1,
          std::array{StepSample{.load = sample_.load, .instants = instants, .terms = terms_, .replicas = 20}});
    }
    engine.CompleteHistory(step);
    return {&sample_, 1};
  }

  std::string Evaluate(Engine& engine) const { return Shown(engine.Evaluate(now, Feed(engine))); }

  EngineSettings settings;
  Timestamp now = kMonday;

 private:
  double NextLoad(Timestamp time) {
    if (Roll(40) == 0) factor_ = std::array{1.0, 1.0, 1.0, 3.0, 0.1, 50.0, double{kGap}}.at(Roll(7));
    if (Roll(80) == 0) terms_ = Roll(2) == 0 ? 10 : 5;
    return 20 * terms_ * factor_ * Noise(time, 0.1);
  }

  std::mt19937 random_;
  LiveSample sample_{.workload = Workload{.target = 10, .max = 500}};
  std::vector<StepSample> history_;
  bool has_current_ = false;
  double factor_ = 1;
  double terms_ = 10;
};

TEST(Engine, SavingLoadingAndGoingOnEqualsNeverStopping) {
  for (unsigned seed = 1; seed <= 10; ++seed) {
    World world(seed);
    Engine steady = world.Start();
    Engine restarted = world.Start();
    for (int tick = 0; tick < 600; ++tick, world.Tick()) {
      if (world.Roll(10) == 0) restarted = SavedAndLoaded(restarted, world.settings);
      ASSERT_EQ(world.Evaluate(restarted), world.Evaluate(steady)) << "seed " << seed << ", tick " << tick;
    }
    EXPECT_EQ(Bytes(restarted), Bytes(steady)) << "seed " << seed;
  }
}

TEST(Engine, ACopyGoesItsOwnWay) {
  World world(1);
  Engine original = world.Start();
  world.Evaluate(original);
  const std::string before = Bytes(original);
  Engine copy = original;
  for (int tick = 0; tick < 40; ++tick, world.Tick()) world.Evaluate(copy);
  EXPECT_EQ(Bytes(original), before);
  EXPECT_NE(Bytes(copy), before);
}

TEST(Engine, APolicyDecidesTheSameBesideOthersAsAlone) {
  World world(2);
  world.settings.policy->kind = kPolicyKinds.front();
  Engine alone = world.Start();
  Engine shared = world.Start(kPolicyKinds);
  for (int tick = 0; tick < 400; ++tick, world.Tick()) {
    const std::vector samples(kPolicyKinds.size(), world.Feed(shared));
    ASSERT_EQ(Shown(shared.EvaluateEach(world.now, samples).front()), world.Evaluate(alone)) << tick;
  }
}

class LiveLoad : public testing::Test {
 protected:
  // A load that wanders, so that its last value is the best guess of its next.
  void SetUp() override {
    std::mt19937 random(1);
    std::vector<StepSample> steps;
    steps.reserve(300);
    for (int i = 0; i < 300; ++i) steps.push_back({.load = last += static_cast<double>(random() % 41) - 20});
    engine.Record({}, kFirstLiveStep - 300, steps);
    engine.CompleteHistory(kFirstLiveStep);
  }

  Forecast At(Duration into_step, const LiveSample& sample) {
    return *engine.Evaluate(kMonday + into_step, {&sample, 1}).front().forecast;
  }

  Engine engine{EngineSettings{}};
  double last = 2000;
};

TEST_F(LiveLoad, MovesTheForecastBeforeItsStepHasEnded) {
  const Forecast steady = At(0s, {.load = last});
  const Forecast risen = At(15s, {.load = last + 40});
  EXPECT_EQ(risen.Start(), kMonday);
  EXPECT_EQ(risen.End(), kMonday + 16min);
  EXPECT_NEAR(risen.At(kMonday + 3min).p50 - steady.At(kMonday + 3min).p50, 40, 15);
  const Distribution& whole = engine.series().begin()->second.live.front().forecast->forecast.distributions[3];
  EXPECT_EQ(whole.band(), risen.bands[3]);
  EXPECT_GT(whole.loads.back(), risen.bands[3].p99);
}

TEST_F(LiveLoad, ThatMovesWithinItsNoiseIsNotForecastFromAgain) {
  const Forecast first = At(0s, {.load = last});
  EXPECT_EQ(At(15s, {.load = last + 5}).bands, first.bands);
  EXPECT_EQ(At(30s, {.load = last + 10}).bands, first.bands);
  EXPECT_GT(At(45s, {.load = last + 25}).bands[1].p50, first.bands[1].p50 + 10);  // Small moves add up.
}

TEST_F(LiveLoad, LeavesNoTraceInLaterForecasts) {
  const Forecast before = At(0s, {.load = last});
  At(15s, {.load = 2 * last});
  EXPECT_EQ(At(30s, {.load = last}).bands, before.bands);
}

TEST_F(LiveLoad, ThatIsInDoubtIsNotForecastFrom) {
  At(0s, {.load = last});
  EXPECT_NEAR(At(15s, {.load = last / 2, .stalled = true}).bands[3].p50, last, 30);
  EXPECT_NEAR(At(30s, {.load = 1000 * last}).bands[3].p50, last, 30);
}

TEST(Engine, GivesTheNetworksForecastAfterHalfAnHourWithNoTraining) {
  Engine engine{EngineSettings{}};
  std::vector<StepSample> steps;
  steps.reserve(30);
  for (int i = 0; i < 30; ++i) steps.push_back({.load = (100 + 2 * i) * Noise(kMonday + i * 1min, 0.002)});
  engine.Record({}, kFirstLiveStep - 30, steps);
  engine.CompleteHistory(kFirstLiveStep);
  EXPECT_FALSE(engine.TakeTrainingJob());
  const SeriesStatus status = engine.Evaluate(kMonday, std::array{LiveSample{.load = 160}}).front();
  EXPECT_THAT(status.reason, testing::HasSubstr("mlp"));
  EXPECT_NEAR(status.forecast->At(kMonday + 5min).p50, 170, 5);
}

TEST(Engine, TakesUpTrainedModelsWithoutGoingThroughTheHistoryAgain) {
  Engine engine({.model = ModelKind::kLinear, .history = 12h});
  std::vector<LiveSample> samples;
  for (int i = 0; i < 10; ++i) {
    samples.push_back({{{"app", std::to_string(i)}}, 5});
    engine.Record(samples.back().labels, kFirstLiveStep - 600, std::vector<StepSample>(601, {.load = 5}));
  }
  const auto evaluate = [&](StepIndex end) {
    engine.CompleteHistory(end);
    return engine.Evaluate(StartOf(end, 1min), samples).back();
  };
  EXPECT_EQ(evaluate(kFirstLiveStep).state, State::kWarming);
  EXPECT_TRUE(engine.DoSlowWork(kMonday));
  EXPECT_EQ(evaluate(kFirstLiveStep).shares.back().model, "mlp");
  engine.Adopt(std::make_shared<const Trained>(*Train(*engine.TakeTrainingJob())));
  EXPECT_FALSE(engine.DoSlowWork(kMonday));
  EXPECT_EQ(evaluate(kFirstLiveStep).shares.back().model, "linear");
}

}  // namespace
}  // namespace foresail
