#include "engine/engine.h"

#include "engine/evaluation.h"
#include "engine/live_forecast.h"

namespace foresail {
namespace {

constexpr Duration kRetrainAfter = std::chrono::days(1);
constexpr Duration kRetrainOnDriftAfter = std::chrono::hours(4);
constexpr std::size_t kDriftingShare = 3;  // A third of the series.
constexpr std::int64_t kMostStepsInJob = 5'000'000;
constexpr std::size_t kSeriesInCache = 4 * kBatchSize;

// A silent series stops being shown, but its history is kept for a while in case it returns.
constexpr Duration kHideAfter = std::chrono::hours(1);

bool AnyDecider(const SeriesState& state, bool (Decider::*test)() const) {
  return std::any_of(state.live.begin(), state.live.end(),
                     [&](const LiveState& live) { return (live.decider.*test)(); });
}

}  // namespace

Engine::Engine(const EngineSettings& settings, std::span<const PolicyKind> kinds)
    : policies_(std::max<std::size_t>(kinds.size(), 1), settings),
      models_(MakeModelSet(settings.Forecasting(), nullptr)) {
  for (std::size_t i = 0; i < kinds.size(); ++i) policies_[i].policy->kind = kinds[i];
}

void Engine::Restore(AllSeries series) {
  series_ = std::move(series);
  for (auto& [labels, state] : series_) {
    state.past.SetCalendar(settings().calendar);
    ForgetLiveForecasts(state);
  }
}

SeriesState& Engine::StateOf(const Labels& labels) {
  const auto found = series_.find(labels);
  return (found == series_.end() ? series_.emplace(labels, NewSeries(policies_)).first : found)->second;
}

void Engine::Record(const Labels& labels, StepIndex first, std::span<const StepSample> samples) {
  SeriesState& state = StateOf(labels);
  const LiveState& live = state.live.front();
  state.past.Record(settings(), first, samples, live.decider.desired_history(), live.vetting);
  for (StepIndex step = first; settings().Learns() && step < first + std::ssize(samples); ++step) {
    if (!std::isnan(state.past.variates().load.At(step)))
      state.learner.Learn(settings(), step, samples[step - first], live.decider.desired_history());
  }
  ForgetLiveForecasts(state);
  if (series_.size() > 2 * settings().max_series) ForgetOldSeries();
}

void Engine::CompleteHistory(StepIndex end) {
  end_ = end;
  ForgetOldSeries();
  for (auto& [labels, state] : series_) FinishLearning(state, policies_);
}

void Engine::Complete(LiveSample& sample) {
  PodLearner& learner = StateOf(sample.labels).learner;
  learner.NoteWholeHistory();
  learner.Complete(settings(), sample);
}

// Age counts from the newest series, not from now: when all fall silent, it is the source that failed.
void Engine::ForgetOldSeries() {
  if (series_.empty()) return;
  std::vector<Timestamp> seen;
  for (const auto& [labels, state] : series_) seen.push_back(state.past.last_seen());
  std::sort(seen.begin(), seen.end(), std::greater{});
  const Timestamp oldest_kept =
      std::max(seen.front() - kForgetAfter, seen[std::min(seen.size(), settings().max_series) - 1]);
  std::erase_if(series_, [&](const auto& entry) { return entry.second.past.last_seen() < oldest_kept; });
}

std::vector<SeriesStatus> Engine::Evaluate(Timestamp now, std::span<const LiveSample> samples, const ShareGoal& share) {
  return std::move(EvaluateEach(now, {&samples, 1}, share).front());
}

std::vector<std::vector<SeriesStatus>> Engine::EvaluateEach(Timestamp now,
                                                            std::span<const std::span<const LiveSample>> samples,
                                                            const ShareGoal& share) {
  for (std::size_t i = 0; i < policies_.size(); ++i) {
    for (const LiveSample& sample : samples[i]) {
      SeriesState& state = StateOf(sample.labels);
      Observe(state, state.live[i], policies_[i], now, sample);
    }
  }
  SplitGoal(now, share);  // Catching up sizes the past.
  if (end_) {
    if (const SlowWork work = ListSlowWork(now); work.tasks.size() <= kFew) {
      for (const auto& task : work.tasks) task();
    }
    AdvanceLiveSeries(now);
    SplitGoal(now, share);
  }
  std::vector<std::vector<SeriesStatus>> statuses(policies_.size());
  for (std::size_t i = 0; i < policies_.size(); ++i) {
    statuses[i].reserve(series_.size());
    Budget budget(kLiveDrainBudget);
    for (auto& [labels, state] : series_) {
      if (IsShown(state, now))
        statuses[i].emplace_back(Report(state, state.live[i], policies_[i], now, budget)).labels = labels;
    }
  }
  return statuses;
}

void Engine::AdvanceLiveSeries(Timestamp now) {
  std::vector<SeriesState*> live;
  for (auto& [labels, state] : series_) {
    if (state.forecaster && !IsBehind(state)) live.push_back(&state);
  }
  // Both read the same stretches of history, which for a few series stay in the cache.
  for (std::span rest(live); !rest.empty();) {
    const auto few = rest.first(std::min(rest.size(), kSeriesInCache));
    AdvanceUntil(few, policies_, *models_, *end_, now);
    ForecastFromLiveLoads(few, settings(), *models_, now);
    rest = rest.subspan(few.size());
  }
}

void Engine::Withdraw() {
  for (auto& [labels, state] : series_) {
    for (LiveState& live : state.live) live.decider.Withdraw();
  }
}

bool Engine::IsShown(const SeriesState& state, Timestamp now) const {
  return now <= state.past.last_seen() + std::max({kHideAfter, settings().keep_for, 2 * settings().step});
}

void Engine::SplitGoal(Timestamp now, const ShareGoal& share) {
  const std::optional<Policy>& policy = settings().policy;
  if (!policy || !policy->shared_latency) return;
  std::vector<Decider*> members;
  std::vector<Demand> demands;
  bool fresh = true;
  for (auto& [labels, state] : series_) {
    LiveState& live = state.live.front();
    // A series that has fallen silent may still have its load, so its last demand stands for as long as it is shown.
    const bool renewed =
        live.load && live.decider.RenewDemand({settings(), state.past, ForesightOf(state, live, settings(), now), now});
    if (const std::optional<Demand>& demand = live.decider.demand(); demand && IsShown(state, now)) {
      members.push_back(&live.decider);
      demands.push_back(*demand);
      fresh = fresh && renewed;
    }
  }
  const GoalShare ours =
      share ? share(demands, fresh) : GoalShare{SplitLatency(demands, *policy->shared_latency), fresh};
  for (std::size_t i = 0; i < members.size(); ++i) members[i]->TakeShare(*policy, ours, i);
}

bool Engine::NeedsRewind(const SeriesState& state) {
  return !state.forecaster || AnyDecider(state, &Decider::NeedsHistory);
}

bool Engine::IsBehind(const SeriesState& state) const {
  return AnyDecider(state, &Decider::IsBehind) ||
         state.forecaster->StepsBehind(state.past.variates(), *end_) > kBatchSize;
}

bool Engine::HasSlowWork(const SeriesState& state, Timestamp now) const {
  return state.past.IsShapeDue(settings()) || NeedsCatchingUp(state) || IsOutlookDue(state, settings(), now);
}

void Engine::DoSlowWork(SeriesState& state, Timestamp now, WarmUp warm_up) const {
  state.past.MeasureShape(settings());
  ForgetLiveForecasts(state);
  const bool rewinds = NeedsRewind(state) || (state.awaits_full_warm_up && warm_up == WarmUp::kFull);
  if (rewinds || IsBehind(state)) {
    if (rewinds) Rewind(state, policies_, *models_, *end_, warm_up);
    AdvanceUntil(std::array{&state}, policies_, *models_, *end_, now);
    for (std::size_t i = 0; i < policies_.size(); ++i)
      state.live[i].decider.NoteCaughtUp({policies_[i], state.past, {}, now}, *end_);
  }
  if (IsOutlookDue(state, settings(), now)) RenewOutlook(state, settings(), now);
}

SlowWork Engine::ListSlowWork(Timestamp now) {
  if (!end_) return {};
  std::vector<SeriesState*> due;
  for (auto& [labels, state] : series_) {
    if (HasSlowWork(state, now)) due.push_back(&state);
  }
  // A first forecast comes before a better one.
  std::stable_partition(due.begin(), due.end(), [](const SeriesState* state) { return !state->forecaster; });
  const WarmUp warm_up = has_company_ || series_.size() > kFew ? WarmUp::kBrief : WarmUp::kFull;
  SlowWork work;
  for (SeriesState* state : due) {
    work.tasks.emplace_back([this, state, now, warm_up] { DoSlowWork(*state, now, warm_up); });
    work.has_catching_up = work.has_catching_up || NeedsCatchingUp(*state);
  }
  return work;
}

SlowWork Engine::ListWarmUps(Timestamp now) {
  if (!end_) return {};
  std::vector<SeriesState*> due;
  for (auto& [labels, state] : series_) {
    if (state.awaits_full_warm_up) due.push_back(&state);
  }
  std::stable_partition(due.begin(), due.end(),
                        [](const SeriesState* state) { return AnyDecider(*state, &Decider::IsHeldUntilTuned); });
  SlowWork work{.has_catching_up = !due.empty()};
  for (SeriesState* state : due)
    work.tasks.emplace_back([this, state, now] { DoSlowWork(*state, now, WarmUp::kFull); });
  return work;
}

bool Engine::DoSlowWork(Timestamp now) {
  if (!end_) return false;
  bool has_caught_up = false;
  for (auto& [labels, state] : series_) {
    if (!HasSlowWork(state, now) && !state.awaits_full_warm_up) continue;
    has_caught_up = has_caught_up || NeedsCatchingUp(state) || state.awaits_full_warm_up;
    DoSlowWork(state, now, WarmUp::kFull);
  }
  return has_caught_up;
}

std::optional<TrainingJob> Engine::TakeTrainingJob() {
  if (!end_ || !NeedsTraining(settings().model)) return std::nullopt;
  TrainingJob job{.settings = settings().Forecasting(), .previous = trained_, .seed = settings().seed};
  std::vector<Past*> candidates;
  std::int64_t longest = 0;
  std::size_t drifted = 0;
  for (auto& [labels, state] : series_) {
    const std::int64_t steps = state.past.variates().load.known();
    if (steps < StepsToTrain(job.settings)) continue;
    candidates.push_back(&state.past);
    longest = std::max(longest, steps);
    if (state.forecaster && state.forecaster->HasDrifted()) ++drifted;
  }
  const Timestamp end = StartOf(*end_, settings().step);
  last_training_ = std::min(last_training_, end);  // A model from a misdated file must not put training off.
  const Duration wait = drifted * kDriftingShare >= candidates.size() ? kRetrainOnDriftAfter : kRetrainAfter;
  const bool due = end >= last_training_ + wait || longest >= 2 * steps_at_last_training_;
  if (candidates.empty() || !due) return std::nullopt;

  const std::int64_t steps_each = StepsIn(settings().history, settings().step) * (1 + settings().inputs);
  const std::size_t count = std::clamp<std::size_t>(kMostStepsInJob / steps_each, 1, candidates.size());
  for (std::size_t i = 0; i < count; ++i) {
    Past& past = *candidates[i * candidates.size() / count];
    past.MeasureShape(settings());
    job.series.push_back(past.variates());
  }
  last_training_ = end;
  steps_at_last_training_ = longest;
  return job;
}

void Engine::Adopt(std::shared_ptr<const Trained> trained) {
  trained_ = std::move(trained);
  last_training_ = std::max(last_training_, trained_->until);
  steps_at_last_training_ = std::max(steps_at_last_training_, trained_->steps);
  models_ = MakeModelSet(trained_->settings, trained_);
  for (auto& [labels, state] : series_) {
    ForgetLiveForecasts(state);
    if (state.forecaster) state.forecaster->Select(*models_);
  }
}

}  // namespace foresail
