#pragma once

#include "engine/past.h"
#include "engine/status.h"
#include "scaling/policies/twin.h"
#include "scaling/tuning/tuner.h"

namespace foresail {

// What was forecast, as of some moment.
struct Foresight {
  const Forecast* forecast = nullptr;
  std::optional<Band> foreseen;
};

// What a decider reads, beside its own state. The settings have a policy.
struct Situation {
  const EngineSettings& settings;
  const Past& past;
  Foresight foresight;
  Timestamp now;
};

// One series' decisions, and all that they remember. It decides on each live load, and on each step that passed while
// none was seen.
class Decider {
 public:
  // A live sample with a valid load.
  void Observe(const EngineSettings& settings, Timestamp now, const LiveSample& sample, const Belief& belief);

  // For going through the history, before a live sample has had a workload.
  void SizeAs(const Workload& workload) { sizing_ = workload; }

  // With the series' own start-up time.
  Policy PolicyOf(const EngineSettings& settings) const {
    return PolicyFor(*settings.policy, sizing_.value_or(Workload{}));
  }

  // A step with a load has ended.
  void Advance(const Situation& situation, StepIndex step);

  // Under a shared goal, between Observe and Report: what it would be sized for, and then its part of the goal.
  bool RenewDemand(const Situation& situation);
  const std::optional<Demand>& demand() const { return demand_; }
  void TakeShare(const Policy& policy, const GoalShare& share, std::size_t index);

  // Completes a status that has its load, if any, and its state. The twin's transient draws on `budget`.
  void Report(const Situation& situation, Budget& budget, SeriesStatus& status);

  // The last recommendation no longer stands.
  void Withdraw();

  // For a new policy. Only the last count is kept, to come down from.
  void Reset();

  // The bounds are now these, though no observation has brought them yet.
  void Bound(std::optional<int> min, std::optional<int> max);

  // Until it has been through the history, and then through what a stopped process missed, nothing scales down.
  bool NeedsHistory() const { return sizing_ && stage_ == Stage::kNew; }
  bool IsBehind() const { return stage_ == Stage::kBehind; }
  void Rewind(const EngineSettings& settings);
  // In place of that, for too few steps to tune on. `loads` are those that tuning will go through.
  void RewindBriefly(const EngineSettings& settings, std::span<const float> loads);
  bool IsHeldUntilTuned() const { return proven_utilisation_ == 0.0; }
  void NoteStopped(bool count_has_expired);
  void NoteCaughtUp(const Situation& situation, StepIndex end);

  std::optional<int> desired() const { return desired_; }
  const History& desired_history() const { return desired_history_; }

  void Persist(auto& archive) {
    archive(stage_, load_time_, belief_, workload_, sizing_, workload_time_, inflation_, problem_, queue_length_time_,
            demand_, share_is_sure_, group_out_of_reach_, trend_, projected_, tuner_, proven_utilisation_, memory_,
            interim_, decided_until_, desired_, desired_history_);
  }

 private:
  enum class Stage { kNew, kBehind, kLive };

  // The workload follows a rise that is not confirmed, and what it then runs is no sign of need.
  struct Inflation {
    int replicas_before;
    Timestamp until;

    void Persist(auto& archive) { archive(replicas_before, until); }
  };

  // Live loads are later than the steps that are yet to be decided on, so meanwhile they have a memory of their own.
  struct Interim {
    DecisionMemory memory;
    Timestamp since;            // The last live decision before it.
    RecentPeaks<double> loads;  // Within the hold. What they need may not be known yet.
    Timestamp gap_end;          // Of the last one among the steps.

    void Persist(auto& archive) { archive(memory, since, loads, gap_end); }
  };

  DecisionMemory& LiveMemory() { return stage_ == Stage::kLive ? memory_ : interim_.memory; }
  void TrackInflation(Timestamp now);
  std::optional<int> NeededCurrent() const;
  Observation ObservationAt(const Situation& situation, Timestamp time, double load, const Workload& workload) const;
  Observation LiveObservation(const Situation& situation) const;
  double UntunedLoad(const Situation& situation, Observation seen) const;
  std::optional<Cause> DoubtOf(const Situation& situation, State state) const;
  void DecideOnStep(const Situation& situation, StepIndex step, const Workload& workload);
  void HoldPeaks(const Situation& situation, Timestamp since);
  void HoldFor(const Policy& policy, double load, Timestamp time);
  void ReportDecision(const Situation& situation, Budget& budget, SeriesStatus& status);
  void ReportSilence(const Situation& situation, SeriesStatus& status);

  Stage stage_ = Stage::kNew;
  Timestamp load_time_;
  Belief belief_;
  std::optional<Workload> workload_;
  std::optional<Workload> sizing_;  // The last that was known, however old.
  Timestamp workload_time_;
  std::optional<Inflation> inflation_;
  std::string problem_;
  std::optional<Timestamp> queue_length_time_;
  std::optional<Demand> demand_;
  bool share_is_sure_ = true;
  bool group_out_of_reach_ = false;
  HoltTrend trend_;
  std::optional<double> projected_;

  std::optional<Tuner> tuner_;
  std::optional<double> proven_utilisation_;  // While its tuning is put off.
  DecisionMemory memory_;
  Interim interim_;
  Timestamp decided_until_;
  std::optional<int> desired_;
  History desired_history_{Past::kRecentSteps};
};

}  // namespace foresail
