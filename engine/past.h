#pragma once

#include "engine/vetting/vetter.h"
#include "inference/features/variates.h"

namespace foresail {

// The steps of one series that have been recorded, and how far each is believed.
class Past {
 public:
  static constexpr std::int64_t kRecentSteps = 120;  // So many are kept whole, even if they may not be learnt from.

  Past() = default;
  explicit Past(const EngineSettings& settings);

  // `told` has the counts that were recommended, which stand in for a step's own where that is unknown.
  void Record(const EngineSettings& settings, StepIndex first, std::span<const StepSample> samples, const History& told,
              const LiveVetting& live);
  void RecordPeak(StepIndex step, std::span<const double> loads);
  void NoteSeen(Timestamp time) { last_seen_ = time; }

  // Recomputes the series' cycle, clock and habits from its history, if that is due.
  void MeasureShape(const EngineSettings& settings);
  bool IsShapeDue(const EngineSettings& settings) const;

  void SetCalendar(const Calendar& calendar) { variates_.clock.calendar = calendar; }

  // After a change of the horizon or the time zone.
  void FitWindow(const EngineSettings& settings);

  bool SufficesToForecast(const EngineSettings& settings) const { return steps_ >= settings.StepsToForecast(); }
  Duration Length(const EngineSettings& settings) const { return std::min(steps_ * settings.step, settings.history); }

  const Variates& variates() const { return variates_; }
  const Vetter& vetter() const { return vetter_; }
  Timestamp last_seen() const { return last_seen_; }

  // The highest believable load within each of the last steps.
  const History& peaks() const { return peaks_; }

  void Persist(auto& archive) {
    archive(vetter_, variates_, peaks_, steps_, steps_when_measured_, first_seen_, last_seen_);
  }

 private:
  void Keep(const EngineSettings& settings, StepIndex step, const StepSample& sample, bool is_sound);

  Vetter vetter_;
  Variates variates_;
  History peaks_;
  std::int64_t steps_ = 0;  // Unlike the history's own count, with those that may not be learnt from.
  std::int64_t steps_when_measured_ = 0;
  Timestamp first_seen_ = Timestamp::max();
  Timestamp last_seen_;
};

}  // namespace foresail
