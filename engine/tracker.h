#pragma once

#include "engine/decider.h"
#include "engine/vetting/vetter.h"
#include "inference/ensemble/forecaster.h"

namespace foresail {

// One series of a rule: its history and its forecasts, and a Decider to act on them.
class Tracker {
 public:
  // `settings` must outlive it.
  explicit Tracker(const EngineSettings& settings);
  Tracker(const Tracker&) = delete;
  Tracker& operator=(const Tracker&) = delete;

  void Record(StepIndex first, std::span<const StepSample> samples);

  // Takes the measure of the series again, if that is due.
  void Study();

  // Chores are the slow work that falls due now and then: studying, warming up, and renewing the outlook.
  bool HasChores(const Lineup& lineup, Timestamp now) const;
  bool NeedsWarmUp(const Lineup& lineup) const;
  void DoChores(const std::shared_ptr<const Lineup>& lineup, StepIndex end, Timestamp now);

  // The live sample for the next Evaluate.
  void Observe(Timestamp now, const LiveSample& sample);

  // Under a shared goal, between Observe and Evaluate. Returns whether it could.
  bool RenewDemand(Timestamp now);

  // The forecaster, if any, must have been advanced.
  SeriesStatus Evaluate(Timestamp now, Budget& budget);

  const Variates& variates() const { return variates_; }
  Forecaster* forecaster() { return forecaster_ ? &*forecaster_ : nullptr; }
  Decider* decider() { return decider_ ? &*decider_ : nullptr; }  // If there is a policy.
  Timestamp last_seen() const { return last_seen_; }

 private:
  void RecordStep(StepIndex step, const StepSample& sample);
  bool HasEnoughHistory() const { return observed_steps_ >= settings_.StepsToForecast(); }
  bool NeedsStudy() const;
  bool NeedsOutlook(Timestamp now) const;
  void RenewOutlook(Timestamp now);

  // Rebuilds from the history before `end` what a running process would have by now: the models' record, the
  // calibration, the tuning and the hold.
  void WarmUp(const std::shared_ptr<const Lineup>& lineup, StepIndex end, Timestamp now);

  // With a load that is `lag` old, a forecast starts so much earlier, and must reach so much further.
  const Forecast* UsableForecast(Timestamp now, Duration lag) const;
  Foresight ForesightAt(Timestamp now, Duration lag) const;

  void ReportForecast(Timestamp now, SeriesStatus& status) const;
  Trail TrailUntil(Timestamp now) const;

  const EngineSettings& settings_;
  Vetter vetter_;
  Variates variates_;
  std::int64_t observed_steps_ = 0;  // Unlike the history's own count, with those that may not be learnt from.
  Timestamp first_seen_ = Timestamp::max();
  std::optional<Forecaster> forecaster_;
  Timestamp last_seen_;
  std::int64_t steps_when_studied_ = 0;
  std::shared_ptr<const Forecast> outlook_;
  Timestamp outlook_made_;

  std::optional<double> load_;  // Until the next Evaluate.
  Belief belief_;
  std::optional<Timestamp> load_time_;
  std::optional<Decider> decider_;
};

}  // namespace foresail
