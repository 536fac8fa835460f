#include "rules/live/live_rule.h"

#include <spdlog/spdlog.h>

#include <utility>

#include "rules/live/cpus.h"

namespace foresail {
namespace {

constexpr int kMostInstantsInOpenStep = 240;
constexpr double kSecondsOfSlowWork = 0.5;  // Then other rules have their turn.

}  // namespace

LiveRule::LiveRule(RuleConfig config, std::shared_ptr<SeriesSource> source, Clock clock, Storage* storage,
                   GoalBoard& goals, Lineage lineage)
    : config_(std::make_shared<const RuleConfig>(std::move(config))),
      clock_(std::move(clock), config_->interval),
      storage_(storage),
      basis_(BasisOf(*config_, lineage.server, lineage.shard)),
      is_one_of_many_(lineage.is_one_of_many),
      goals_(goals),
      source_(std::move(source)),
      reader_(*config_, source_, lineage.shard),
      predecessor_(std::move(lineage.predecessor)),
      loader_(*config_, reader_, std::bind_front(&LiveRule::Record, this)),
      engine_(NewEngine()),
      progress_{.basis = basis_} {
  if (predecessor_ && LearnAlike(predecessor_->config(), *config_)) training_.result = predecessor_->trained();
  if (storage_) ConsiderModels("--storage.path", [&] { return storage_->LoadModels(*config_); });
  if (!config_->model_file.empty()) ConsiderModels("model_file", [&] { return LoadModelFile(*config_); });
  ExchangeModels();
  Publish({.evaluated = clock_.Now()});
}

void LiveRule::ConsiderModels(std::string_view origin, const std::function<std::shared_ptr<const Trained>()>& load) {
  try {
    const std::shared_ptr<const Trained> found = load();
    if (!found || (training_.result && training_.result->until >= found->until)) return;
    training_.result = found;
    spdlog::info("rule {}: loaded from {} the models trained up to {}", config_->name, origin,
                 FormatTime(found->until));
  } catch (const std::exception& error) {
    NoteStorageFailure();
    spdlog::warn("rule {}: {}", config_->name, error.what());
  }
}

void LiveRule::Evaluate(const std::stop_token& stop, int missed) {
  Begin();
  evaluating_ = true;
  // A new step is worth waiting for only while such reads go well. Otherwise it is left to CatchUp.
  if (const std::unique_lock history(history_mutex_, std::try_to_lock); history && history_in_step_) {
    if (const Timestamp now = clock_.Now(); loader_.IsBehind(now)) LoadHistory(now, stop);
  }
  const std::scoped_lock lock(engine_mutex_);
  counters_.missed_evaluations += missed;
  EvaluateAt(clock_.Now(), stop);
  evaluating_ = false;
}

void LiveRule::EvaluateAt(Timestamp now, const std::stop_token& stop) {
  if (clock_.Judge(now) != ClockWatch::Verdict::kSound) return Abstain(now);
  progress_.evaluated = std::max(progress_.evaluated, now);
  const Stopwatch stopwatch;
  RuleSnapshot snapshot{.evaluated = now};
  const auto failures_before = source_.counters().failures;
  std::vector<LiveSample> samples;
  try {
    samples = reader_.ReadLive(now, stop);
    if (config_->scale && !samples.empty() && engine_->series().empty()) reader_.LookBack(now, samples, stop);
    source_answers_ = true;
    snapshot.problem = history_problem_;
    snapshot.warnings = reader_.Warnings();
  } catch (const ReadError& error) {
    samples.clear();
    source_answers_ = false;
    snapshot.problem = error.what();
  }
  if (stop.stop_requested()) return;
  if (std::any_of(samples.begin(), samples.end(), [](const LiveSample& one) { return IsLoad(one.load); })) {
    clock_.Confirm(now - reader_.lags()->Least().earliest);
  }
  const bool failed = !snapshot.problem.empty() || source_.counters().failures != failures_before;
  std::vector<std::string> slow_scrapes = reader_.lags()->SlowScrapes();
  if (reader_.series_found() == 0 && !failed) {
    snapshot.problem = slow_scrapes.empty() ? kNoSeriesProblem : slow_scrapes.front();
    std::erase(slow_scrapes, snapshot.problem);
  }
  snapshot.warnings.insert(snapshot.warnings.end(), slow_scrapes.begin(), slow_scrapes.end());

  ExchangeModels();
  snapshot.series = engine_->Evaluate(
      now, samples, [&](std::span<const Demand> ours, bool fresh) { return goals_.Share(*config_, now, ours, fresh); });
  log_.Note(config_->name, snapshot, samples);
  snapshot.state_without_series = engine_->series().empty() ? State::kWarming : State::kStale;
  snapshot.is_all_elsewhere = snapshot.series.empty() && snapshot.problem.empty();
  snapshot.settled = failed || history_read_;
  evaluation_owed_ = false;
  ++counters_.evaluations;
  counters_.failed_evaluations += failed ? 1 : 0;
  counters_.last_evaluation_seconds = stopwatch.Seconds();
  Publish(std::move(snapshot));
}

void LiveRule::Abstain(Timestamp now) {
  RuleSnapshot snapshot{
      .evaluated = now,
      .state_without_series = State::kStale,
      .problem = "the clock has been set back, so no load that is read is known to be fresh; check NTP",
      .settled = true};
  log_.Note(config_->name, snapshot, {});
  engine_->Withdraw();
  source_answers_ = false;
  ++counters_.evaluations;
  ++counters_.failed_evaluations;
  Publish(std::move(snapshot));
}

std::unique_ptr<Engine> LiveRule::NewEngine() const {
  auto engine = std::make_unique<Engine>(config_->engine);
  if (is_one_of_many_) engine->NoteCompany();
  return engine;
}

// As after a restart.
void LiveRule::StartAfresh() {
  engine_ = NewEngine();
  loader_.Seek({});
  progress_ = {.basis = basis_};
  ++generation_;
  clock_.Reset();
  history_in_step_ = history_read_ = source_answers_ = false;
}

bool LiveRule::CatchUp(const std::stop_token& stop, bool others_wait) {
  std::unique_lock history(history_mutex_);
  std::unique_lock lock(engine_mutex_);
  const Timestamp now = clock_.Now();
  const ClockWatch::Verdict clock = clock_.Judge(now);
  if (clock == ClockWatch::Verdict::kWasAhead) StartAfresh();
  if (!source_answers_ || clock != ClockWatch::Verdict::kSound) return false;
  if (!history_in_step_) {
    lock.unlock();
    return LoadHistory(now, stop);
  }
  history.unlock();
  if (evaluating_) return false;
  if (Work(engine_->ListSlowWork(now), stop)) return true;
  if (evaluation_owed_ && !is_warming_up_) EvaluateAt(clock_.Now(), stop);
  is_warming_up_ = !others_wait && Work(engine_->ListWarmUps(now), stop);
  if (is_warming_up_) return true;
  if (evaluation_owed_) EvaluateAt(clock_.Now(), stop);
  return false;
}

// Does some of it, and returns whether there was any.
bool LiveRule::Work(const SlowWork& work, const std::stop_token& stop) {
  const Stopwatch stopwatch;
  RunSideBySide(work.tasks, SpareCpus(),
                [&] { return evaluating_ || stop.stop_requested() || stopwatch.Seconds() > kSecondsOfSlowWork; });
  evaluation_owed_ = evaluation_owed_ || work.has_catching_up;
  return !work.tasks.empty();
}

// Reads one slice, and returns whether it could.
bool LiveRule::LoadHistory(Timestamp now, const std::stop_token& stop) {
  std::string problem;
  try {
    // A reply may hold other shards' series too.
    const std::size_t series = std::max(snapshot()->series.size(), reader_.series_found());
    if (loader_.IsBehind(now)) loader_.LoadSlice(now, series, stop);
    if (!loader_.IsBehind(now) && !history_read_ && config_->engine.policy) ReadOpenStep(now, stop);
  } catch (const ReadError& error) {
    problem = fmt::format("the history cannot be read: {}", error.what());
  }
  history_in_step_ = problem.empty() && !loader_.IsBehind(now);

  const std::scoped_lock lock(engine_mutex_);
  history_problem_ = problem;
  progress_.position = loader_.position();
  if (history_in_step_) {
    engine_->CompleteHistory(loader_.WholeStepsAt(now));
    if (!history_read_) spdlog::info("rule {}: read the history of {} series", config_->name, engine_->series().size());
    history_read_ = evaluation_owed_ = true;
  }
  return problem.empty();
}

void LiveRule::ReadOpenStep(Timestamp now, const std::stop_token& stop) try {
  const StepIndex step = loader_.WholeStepsAt(now);
  const Duration length = std::max(now - StartOf(step, config_->engine.step), Duration{});
  const Duration spacing = std::max(config_->interval, length / kMostInstantsInOpenStep);
  const std::vector<GridSeries> loads =
      reader_.ReadLoad({now - length / spacing * spacing, spacing, length / spacing + 1}, stop);
  const std::scoped_lock lock(engine_mutex_);
  for (const GridSeries& load : loads) engine_->RecordOpenStep(load.labels, step, load.values);
} catch (const ReadError& error) {
  if (!error.query_at_fault()) throw;  // Then the whole steps must do.
}

void LiveRule::Record(const Labels& labels, StepIndex first, std::span<const StepSample> samples) {
  const std::scoped_lock lock(engine_mutex_);
  engine_->Record(labels, first, samples);
}

void LiveRule::ExchangeModels() {
  std::unique_lock lock(shared_mutex_);
  const std::shared_ptr<const Trained> newest = training_.result;
  const bool idle = !training_.running && !training_.due;
  lock.unlock();
  if (newest != engine_->trained()) engine_->Adopt(newest);
  if (!idle) return;
  std::optional<TrainingJob> job = engine_->TakeTrainingJob();
  lock.lock();
  training_.due = std::move(job);
}

bool LiveRule::TrainIfDue(const std::stop_token& stop) {
  std::unique_lock lock(shared_mutex_);
  if (!training_.due) return false;
  const TrainingJob job = *std::exchange(training_.due, std::nullopt);
  training_.running = true;
  lock.unlock();

  const Stopwatch stopwatch;
  std::optional<Trained> trained = Train(job, stop);
  const double seconds = stopwatch.Seconds();
  bool stored = true;
  if (trained) spdlog::info("rule {}: trained on {} series in {:.1f}s", config_->name, job.series.size(), seconds);
  try {
    if (trained && storage_) storage_->SaveModels(*config_, *trained);
  } catch (const std::exception& error) {
    stored = false;
    spdlog::error("rule {}: {}; the models are in use, but a restart will train them again", config_->name,
                  error.what());
  }

  lock.lock();
  training_.running = false;
  if (!trained) return true;
  training_.result = std::make_shared<const Trained>(*std::move(trained));
  ++training_.count;
  training_.last_seconds = seconds;
  storage_failures_ += stored ? 0 : 1;
  return true;
}

void LiveRule::Publish(RuleSnapshot snapshot) {
  snapshot.config = config_;
  snapshot.counters = counters_;
  snapshot.counters.source = source_.counters();
  if (engine_->trained()) snapshot.trained_until = engine_->trained()->until;
  std::shared_ptr<const RuleSnapshot> previous;  // Freed once the lock is gone.
  const std::scoped_lock lock(shared_mutex_);
  snapshot.training = DescribeTraining();
  snapshot.counters.trainings = training_.count;
  snapshot.counters.last_training_seconds = training_.last_seconds;
  snapshot.counters.storage_failures = storage_failures_;
  previous = std::exchange(snapshot_, std::make_shared<const RuleSnapshot>(std::move(snapshot)));
}

std::string LiveRule::DescribeTraining() const {
  const ForecastSettings settings = config_->engine.Forecasting();
  if (!NeedsTraining(settings.model)) return "Its model needs no training.";
  if (const auto& trained = engine_->trained()) {
    const std::string_view why = WhyNotFineTuned(*trained);
    return fmt::format("Trained on history up to {}{}{}.", FormatTime(trained->until), why.empty() ? "" : ", but ",
                       why);
  }
  if (training_.due || training_.running || training_.result)
    return "Training; the pretrained network forecasts meanwhile.";
  const Duration needed = StepsToTrain(settings) * settings.step;
  if (config_->engine.history < needed) {
    return fmt::format("The pretrained network forecasts as it is, because training needs a history of {}.",
                       FormatDuration(needed));
  }
  return fmt::format("Training starts once a series has {} of history; the pretrained network forecasts until then.",
                     FormatDuration(needed));
}

std::shared_ptr<const RuleSnapshot> LiveRule::snapshot() const {
  const std::scoped_lock lock(shared_mutex_);
  return snapshot_;
}

std::shared_ptr<const Trained> LiveRule::trained() const {
  const std::scoped_lock lock(shared_mutex_);
  return training_.result;
}

}  // namespace foresail
