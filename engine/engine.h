#pragma once

#include <functional>
#include <map>
#include <memory>
#include <utility>

#include "engine/series_state.h"
#include "inference/training/train.h"

namespace foresail {

// Takes one rule's demands, and whether they are all up to date, and gives its part of a goal shared with other rules.
using ShareGoal = std::function<GoalShare(std::span<const Demand>, bool fresh)>;

// Slow work that falls due now and then. The slowest is going through a series' history, before its first forecast.
struct SlowWork {
  std::vector<std::function<void()>> tasks;  // They may run side by side, and any may be left for another time.
  bool has_catching_up = false;              // Only that changes what an evaluation decides.
};

// One rule's pipeline: samples and a time in, forecasts and decisions out. It has no clock, thread or I/O, so the same
// calls give the same results, live or over the past. One thread at a time may use it.
class Engine {
 public:
  using AllSeries = std::map<Labels, SeriesState>;

  static constexpr std::size_t kFew = 4;  // So many series can have their full warm-ups while others wait.

  // With `kinds`, it runs the settings' policy as each of those, on the same forecasts.
  explicit Engine(const EngineSettings& settings, std::span<const PolicyKind> kinds = {});

  // Goes on from series that fit its settings, in place of any that it has.
  void Restore(AllSeries series);
  const AllSeries& series() const { return series_; }
  AllSeries TakeSeries() { return std::exchange(series_, {}); }

  // Adds consecutive steps of one series. A step may be recorded again with a better value.
  void Record(const Labels& labels, StepIndex first, std::span<const StepSample> samples);

  // The loads so far of the first step that is not whole. A policy that is catching up holds their peak.
  void RecordOpenStep(const Labels& labels, StepIndex step, std::span<const double> loads) {
    StateOf(labels).past.RecordPeak(step, loads);
  }

  // Every step before `end` has been recorded. Nothing is forecast until the first call.
  void CompleteHistory(StepIndex end);

  // In place of an evaluation, once the history is whole: gives a sample's workload what the policy has learnt.
  void Complete(LiveSample& sample);

  // Series without a sample are stale. The result is sorted by labels. Without `share`, a shared goal is
  // shared by our own series alone.
  std::vector<SeriesStatus> Evaluate(Timestamp now, std::span<const LiveSample> samples, const ShareGoal& share = {});

  // The same for each kind of policy, with its own samples.
  std::vector<std::vector<SeriesStatus>> EvaluateEach(Timestamp now,
                                                      std::span<const std::span<const LiveSample>> samples,
                                                      const ShareGoal& share = {});

  // In place of an evaluation: no recommendation stands any longer.
  void Withdraw();

  // Evaluate does the slow work of a few series. When more have some, it leaves that to this. Where many wait, each
  // gets only a brief warm-up. The tasks are valid until the next call of any member.
  SlowWork ListSlowWork(Timestamp now);
  // The full warm-ups that were put off so.
  SlowWork ListWarmUps(Timestamp now);
  // All of both. Returns whether any series caught up.
  bool DoSlowWork(Timestamp now);

  // Many other engines wait for the same CPUs.
  void NoteCompany() { has_company_ = true; }

  // The training that is due, if any. It is handed out once.
  std::optional<TrainingJob> TakeTrainingJob();

  // `trained` must have our forecast settings.
  void Adopt(std::shared_ptr<const Trained> trained);

  const std::shared_ptr<const Trained>& trained() const { return trained_; }

 private:
  const EngineSettings& settings() const { return policies_.front(); }
  SeriesState& StateOf(const Labels& labels);
  void ForgetOldSeries();
  bool IsShown(const SeriesState& state, Timestamp now) const;
  void SplitGoal(Timestamp now, const ShareGoal& share);
  static bool NeedsRewind(const SeriesState& state);
  bool IsBehind(const SeriesState& state) const;
  bool NeedsCatchingUp(const SeriesState& state) const { return NeedsRewind(state) || IsBehind(state); }
  bool HasSlowWork(const SeriesState& state, Timestamp now) const;
  void DoSlowWork(SeriesState& state, Timestamp now, WarmUp warm_up) const;
  void AdvanceLiveSeries(Timestamp now);

  std::vector<EngineSettings> policies_;
  AllSeries series_;
  std::optional<StepIndex> end_;
  bool has_company_ = false;
  std::shared_ptr<const Trained> trained_;
  std::shared_ptr<const ModelSet> models_;
  Timestamp last_training_;  // As of the last job or the adopted models, and so is the next.
  std::int64_t steps_at_last_training_ = 0;
};

}  // namespace foresail
