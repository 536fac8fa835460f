#include "simulation/backtest.h"

#include <fmt/format.h>

#include <deque>

#include "series/error.h"

namespace foresail {
namespace {

std::vector<ModelKind> ModelsBeside(ModelKind chosen) {
  using enum ModelKind;
  if (chosen == kAuto) return {kAuto, kMlp, kPretrained, kLinear, kSeasonal, kHolt, kNaive};
  return chosen == kNaive ? std::vector{kNaive} : std::vector{chosen, kNaive};
}

// The part of a blend's training that one of its models needs on its own.
std::shared_ptr<const Trained> PartFor(ModelKind model, Trained trained) {
  trained.settings.model = model;
  if (!UsesRidge(model)) trained.ridge.clear();
  if (!UsesMlp(model)) trained.mlp.clear();
  return std::make_shared<const Trained>(std::move(trained));
}

// Smoothing beats the last value on mere noise. So that this does not pass for foresight, the forecast is also set
// against the smoothing that suits the series best in hindsight.
double BestFlatError(const Recording& recording, const Labels& labels, StepIndex test_from, std::int64_t horizon) {
  double best = kGap;
  for (const double gain : {1.0, 0.5, 0.25, 0.1, 0.03, 0.01}) {
    Score score;
    std::optional<double> level;
    for (StepIndex origin = recording.begin(); origin < recording.end(); ++origin) {
      const double load = recording.Load(labels, origin);
      if (!IsLoad(load)) continue;
      level = std::lerp(level.value_or(load), load, gain);
      for (StepIndex step = origin + 1; origin >= test_from && step <= origin + horizon; ++step) {
        if (const double truth = recording.Load(labels, step); IsLoad(truth))
          score.Add({static_cast<float>(*level)}, truth, load);
      }
    }
    best = std::fmin(best, score.MeanError());
  }
  return best;
}

class Walk {
 public:
  Walk(const Recording& recording, EngineSettings settings, StepIndex test_from, const BacktestHooks& hooks)
      : recording_(recording),
        hooks_(hooks),
        horizon_(StepsIn(settings.horizon, settings.step)),
        result_{settings.step, settings.horizon, test_from, recording.end()} {
    for (const ModelKind model : ModelsBeside(settings.model)) {
      settings.model = model;
      engines_.emplace_back(settings);
      result_.models.push_back({.model = model, .by_ahead = std::vector<Score>(horizon_)});
    }
    for (const Labels& labels : recording.labels()) {
      SeriesResult series{.labels = labels, .flat_error = BestFlatError(recording, labels, test_from, horizon_)};
      for (StepIndex step = test_from; step < result_.end; ++step)
        series.load.push_back(static_cast<float>(recording.Load(labels, step)));
      series.foreseen.resize(series.load.size());
      result_.series.push_back(std::move(series));
    }
  }

  Backtest Run() && {
    for (Engine& engine : engines_) recording_.Play(recording_.begin(), result_.test_from, engine);
    for (StepIndex origin = result_.test_from; origin < result_.end; ++origin) {
      TrainIfDue();
      std::vector<LiveSample> samples;
      for (const SeriesResult& series : result_.series) {
        if (const double load = recording_.Load(series.labels, origin); IsLoad(load))
          samples.push_back({series.labels, load});
      }
      for (std::size_t model = 0; model < engines_.size(); ++model) Evaluate(model, origin, samples);
      const auto done = static_cast<double>(origin - result_.test_from);
      if (hooks_.on_progress) hooks_.on_progress(done / static_cast<double>(result_.end - result_.test_from));
    }
    return std::move(result_);
  }

 private:
  void TrainIfDue() {
    const std::optional<TrainingJob> job = engines_.front().TakeTrainingJob();
    if (!job) return;
    const Trained trained = *Train(*job);
    ++result_.trainings;
    for (std::size_t i = 0; i < engines_.size(); ++i) {
      const ModelKind model = result_.models[i].model;
      if (NeedsTraining(model)) engines_[i].Adopt(PartFor(model, trained));
    }
  }

  void Evaluate(std::size_t model, StepIndex origin, std::span<const LiveSample> samples) {
    Engine& engine = engines_[model];
    // Still within the step, so that its load is not taken for that of the next.
    const Timestamp now = StartOf(origin + 1, result_.step) - Duration{1};
    recording_.Play(origin, origin + 1, engine);
    engine.DoSlowWork(now);
    for (const SeriesStatus& status : engine.Evaluate(now, samples)) {
      if (status.forecast) Add(model, status.labels, origin, std::span(status.forecast->bands).first(horizon_));
    }
  }

  void Add(std::size_t model, const Labels& labels, StepIndex origin, std::span<const Band> bands) {
    SeriesResult& series = *std::partition_point(result_.series.begin(), result_.series.end(),
                                                 [&](const SeriesResult& one) { return one.labels < labels; });
    const bool chosen = model == 0;
    const std::size_t at = origin - result_.test_from;
    for (std::size_t ahead = 0; ahead < bands.size() && at + 1 + ahead < series.load.size(); ++ahead) {
      const float truth = series.load[at + 1 + ahead];
      if (!IsLoad(truth)) continue;
      result_.models[model].total.Add(bands[ahead], truth, series.load[at]);
      result_.models[model].by_ahead[ahead].Add(bands[ahead], truth, series.load[at]);
      if (chosen) series.score.Add(bands[ahead], truth, series.load[at]);
    }
    if (chosen && at + bands.size() < series.foreseen.size()) series.foreseen[at + bands.size()] = bands.back();
    if (chosen && hooks_.on_forecast) hooks_.on_forecast(labels, origin, bands);
  }

  const Recording& recording_;
  const BacktestHooks& hooks_;
  std::int64_t horizon_;
  Backtest result_;
  std::deque<Engine> engines_;  // One for each of result_.models.
};

}  // namespace

Backtest RunBacktest(const Recording& recording, EngineSettings settings, std::optional<Timestamp> test_from,
                     const BacktestHooks& hooks) {
  settings.policy.reset();
  settings.outlook = {};
  Backtest result = Walk(recording, settings, recording.FirstTestStep(settings, test_from), hooks).Run();
  std::erase_if(result.series, [](const SeriesResult& series) { return series.score.count() == 0; });
  if (result.series.empty()) {
    throw InputError(
        fmt::format("nothing could be scored: from {} on, no sample has {} samples before it and another within the "
                    "horizon of {}; set "
                    "--step to the samples' spacing, or lengthen --horizon",
                    FormatTime(StartOf(result.test_from, result.step)), settings.StepsToForecast(),
                    FormatDuration(result.horizon)));
  }
  return result;
}

}  // namespace foresail
