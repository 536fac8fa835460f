#pragma once

#include "engine/samples.h"
#include "engine/settings.h"
#include "engine/status.h"
#include "engine/vetting/vetter.h"
#include "inference/features/variates.h"
#include "scaling/tuner.h"
#include "scaling/twin/holt.h"

namespace foresail {

// What was forecast, as of some moment.
struct Foresight {
  const Forecast* forecast = nullptr;
  std::optional<Band> foreseen;
};

// One series' decisions, and all that they remember.
class Decider {
 public:
  // Both must outlive it, and the settings must have a policy.
  Decider(const EngineSettings& settings, const Variates& series);

  // The load at each instant of the last hold, of which the steps keep only means.
  void Recall(const TimeGrid& grid, std::span<const double> loads);

  // A live sample with a valid load.
  void Observe(Timestamp now, const LiveSample& sample, const Belief& belief);

  // Under a shared goal, between Observe and Report: what it would be sized for, and then its part of the goal.
  bool RenewDemand(Timestamp now, const Foresight& foresight);
  const std::optional<Demand>& demand() const { return demand_; }
  void TakeShare(const GoalShare& share, std::size_t index);

  // Between these two, the steps [first, end) pass again. They rebuild the tuning, and the first time also the hold.
  // A provisional warm-up leaves days out. Until a full one rebuilds the hold again, what runs is kept.
  bool NeedsWarmUp() const { return workload_ && hold_ == Hold::kUnknown; }
  void BeginWarmUp(StepIndex first, StepIndex end, Timestamp now, const Vetter& vetter);
  void EndWarmUp(StepIndex end, bool provisional);

  // A step with a load has ended.
  void Pass(StepIndex step, const Foresight& foresight);

  // Completes a status that has its load, if any, and its state. The twin's transient draws on `budget`.
  void Report(Timestamp now, const Foresight& foresight, Budget& budget, SeriesStatus& status);

  // The last recommendation no longer stands.
  void Withdraw();

  std::optional<int> desired() const { return desired_; }
  const History& desired_history() const { return desired_history_; }

 private:
  enum class Hold { kUnknown, kProvisional, kRebuilt };

  struct Rebuilding {
    Timestamp now;
    int running = 0;
    Timestamp recovered_at;
    StepIndex next = 0;
    std::size_t next_recalled = 0;
  };

  // The workload follows a rise that is not confirmed, and what it then runs is no sign of need.
  struct Inflation {
    int replicas_before = 0;
    Timestamp until;
  };

  void TrackInflation(Timestamp now);
  std::optional<int> NeededCurrent() const;
  Workload PastWorkload() const;
  Observation ObservationAt(Timestamp now, double load, const Workload& workload, const Foresight& foresight) const;
  Observation LiveObservation(Timestamp now, const Foresight& foresight) const;
  Sight SightAt(Timestamp now, State state) const;
  void RebuildUntil(StepIndex step);
  void RecallUntil(Timestamp time);
  void AddToHold(const DecisionMemory::Reading& past);
  void ReportDecision(Timestamp now, const Foresight& foresight, Budget& budget, SeriesStatus& status);
  void ReportSilence(Timestamp now, SeriesStatus& status);

  const EngineSettings& settings_;
  const Policy& policy_;
  const Variates& series_;

  Timestamp load_time_;
  Belief belief_;
  std::optional<Workload> workload_;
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
  DecisionMemory memory_;
  std::vector<DecisionMemory::Reading> recalled_;  // Loads that the hold has yet to take in for good.
  std::optional<Rebuilding> rebuilding_;
  Hold hold_ = Hold::kUnknown;
  std::optional<int> desired_;
  History desired_history_;
};

}  // namespace foresail
