#include "engine/engine.h"

#include "engine/tracker.h"

namespace foresail {
namespace {

constexpr std::ptrdiff_t kMostChoresInEvaluation = 4;
constexpr std::size_t kCrowd = 100;  // So many series take some seconds to warm up on trained models.
constexpr Duration kRetrainAfter = std::chrono::days(1);
constexpr Duration kRetrainOnDriftAfter = std::chrono::hours(4);
constexpr std::size_t kDriftingShare = 3;  // A third of the series.
constexpr std::int64_t kMostStepsInJob = 5'000'000;

// A silent series stops being shown, but its history is kept over a weekend in case it returns.
constexpr Duration kHideAfter = std::chrono::hours(1);
constexpr Duration kForgetAfter = std::chrono::days(3);

}  // namespace

Engine::Engine(EngineSettings settings)
    : settings_(std::move(settings)), simple_lineup_(MakeLineup(settings_.Forecasting(), nullptr)) {}

Engine::~Engine() = default;

Tracker& Engine::TrackerOf(const Labels& labels) {
  auto& tracker = trackers_[labels];
  if (!tracker) tracker = std::make_unique<Tracker>(settings_);
  return *tracker;
}

void Engine::Record(const Labels& labels, StepIndex first, std::span<const StepSample> samples) {
  TrackerOf(labels).Record(first, samples);
  if (trackers_.size() > 2 * settings_.max_series) ForgetOldSeries();
}

void Engine::Recall(const Labels& labels, const TimeGrid& grid, std::span<const double> loads) {
  TrackerOf(labels).decider()->Recall(grid, loads);
}

void Engine::CompleteHistory(StepIndex end) {
  end_ = end;
  ForgetOldSeries();
}

// Age counts from the newest series, not from now: when all fall silent, it is the source that failed.
void Engine::ForgetOldSeries() {
  if (trackers_.empty()) return;
  std::vector<Timestamp> seen;
  for (const auto& [labels, tracker] : trackers_) seen.push_back(tracker->last_seen());
  std::sort(seen.begin(), seen.end(), std::greater{});
  const Timestamp oldest_kept =
      std::max(seen.front() - kForgetAfter, seen[std::min(seen.size(), settings_.max_series) - 1]);
  std::erase_if(trackers_, [&](const auto& entry) { return entry.second->last_seen() < oldest_kept; });
}

std::vector<SeriesStatus> Engine::Evaluate(Timestamp now, std::span<const LiveSample> samples, const ShareGoal& share) {
  for (const LiveSample& sample : samples) TrackerOf(sample.labels).Observe(now, sample);
  SplitGoal(now, share);  // Warming up sizes the past.
  if (end_) {
    const auto pending = std::count_if(trackers_.begin(), trackers_.end(),
                                       [&](const auto& entry) { return entry.second->HasChores(*lineup_, now); });
    if (pending <= kMostChoresInEvaluation) DoChores(now);
    std::vector<Forecaster*> forecasters;
    for (const auto& [labels, tracker] : trackers_) {
      if (Forecaster* forecaster = tracker->forecaster()) forecasters.push_back(forecaster);
    }
    Forecaster::Advance(forecasters, *end_);
    SplitGoal(now, share);
  }
  std::vector<SeriesStatus> statuses;
  statuses.reserve(trackers_.size());
  Budget budget(kLiveDrainBudget);
  for (const auto& [labels, tracker] : trackers_) {
    if (!IsShown(*tracker, now)) continue;
    statuses.push_back(tracker->Evaluate(now, budget));
    statuses.back().labels = labels;
  }
  return statuses;
}

void Engine::Withdraw() {
  for (const auto& [labels, tracker] : trackers_) {
    if (Decider* decider = tracker->decider()) decider->Withdraw();
  }
}

bool Engine::IsShown(const Tracker& tracker, Timestamp now) const {
  return now <= tracker.last_seen() + std::max({kHideAfter, settings_.keep_for, 2 * settings_.step});
}

void Engine::SplitGoal(Timestamp now, const ShareGoal& share) {
  if (!settings_.policy || !settings_.policy->shared_latency) return;
  std::vector<Decider*> members;
  std::vector<Demand> demands;
  bool fresh = true;
  for (const auto& [labels, tracker] : trackers_) {
    // A series that has fallen silent may still have its load, so its last demand stands for as long as it is shown.
    const bool renewed = tracker->RenewDemand(now);
    if (const std::optional<Demand>& demand = tracker->decider()->demand(); demand && IsShown(*tracker, now)) {
      members.push_back(tracker->decider());
      demands.push_back(*demand);
      fresh = fresh && renewed;
    }
  }
  const GoalShare ours =
      share ? share(demands, fresh) : GoalShare{SplitLatency(demands, *settings_.policy->shared_latency), fresh};
  for (std::size_t i = 0; i < members.size(); ++i) members[i]->TakeShare(ours, i);
}

Chores Engine::ListChores(Timestamp now) {
  if (!end_) return {};
  // Simple forecasts for all of a crowd come before the best for some.
  const auto is_new = [](const auto& entry) { return !entry.second->forecaster(); };
  const bool hurried = trackers_.size() > kCrowd && std::any_of(trackers_.begin(), trackers_.end(), is_new);
  const std::shared_ptr<const Lineup>& lineup = hurried ? simple_lineup_ : lineup_;
  Chores chores;
  for (const auto& entry : trackers_) {
    Tracker& tracker = *entry.second;
    if (hurried ? !is_new(entry) : !tracker.HasChores(*lineup, now)) continue;
    chores.tasks.emplace_back([&tracker, &lineup, end = *end_, now] { tracker.DoChores(lineup, end, now); });
    chores.has_warm_ups = chores.has_warm_ups || tracker.NeedsWarmUp(*lineup);
  }
  return chores;
}

bool Engine::DoChores(Timestamp now) {
  if (!end_) return false;
  bool warmed_up = false;
  for (const auto& [labels, tracker] : trackers_) {
    warmed_up = warmed_up || tracker->NeedsWarmUp(*lineup_);
    tracker->DoChores(lineup_, *end_, now);
  }
  return warmed_up;
}

std::optional<TrainingJob> Engine::TakeTrainingJob() {
  if (!end_ || !NeedsTraining(settings_.model)) return std::nullopt;
  TrainingJob job{.settings = settings_.Forecasting(), .previous = trained_, .seed = settings_.seed};
  std::vector<Tracker*> candidates;
  std::int64_t longest = 0;
  std::size_t drifted = 0;
  for (const auto& [labels, tracker] : trackers_) {
    const std::int64_t steps = tracker->variates().load.known();
    if (steps < StepsToTrain(job.settings)) continue;
    candidates.push_back(tracker.get());
    longest = std::max(longest, steps);
    if (tracker->forecaster() && tracker->forecaster()->HasDrifted()) ++drifted;
  }
  const Timestamp end = StartOf(*end_, settings_.step);
  last_training_ = std::min(last_training_, end);  // A model from a misdated file must not put training off.
  const Duration wait = drifted * kDriftingShare >= candidates.size() ? kRetrainOnDriftAfter : kRetrainAfter;
  const bool due = end >= last_training_ + wait || longest >= 2 * steps_at_last_training_;
  if (candidates.empty() || !due) return std::nullopt;

  const std::int64_t steps_each = StepsIn(settings_.history, settings_.step) * (1 + settings_.inputs);
  const std::size_t count = std::clamp<std::size_t>(kMostStepsInJob / steps_each, 1, candidates.size());
  for (std::size_t i = 0; i < count; ++i) {
    Tracker& tracker = *candidates[i * candidates.size() / count];
    tracker.Study();
    job.series.push_back(tracker.variates());
  }
  last_training_ = end;
  steps_at_last_training_ = longest;
  return job;
}

void Engine::Adopt(std::shared_ptr<const Trained> trained) {
  trained_ = std::move(trained);
  last_training_ = std::max(last_training_, trained_->until);
  steps_at_last_training_ = std::max(steps_at_last_training_, trained_->steps);
  lineup_ = MakeLineup(trained_->settings, trained_.get());
  for (const auto& [labels, tracker] : trackers_) {
    Forecaster* forecaster = tracker->forecaster();
    if (forecaster && forecaster->lineup().trained) forecaster->Replace(lineup_);
  }
}

}  // namespace foresail
