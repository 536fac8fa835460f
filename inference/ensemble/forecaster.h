#pragma once

#include <optional>

#include "inference/ensemble/accuracy.h"
#include "inference/ensemble/blend.h"
#include "inference/ensemble/calibration.h"
#include "inference/ensemble/model_set.h"

namespace foresail {

// One series' forecasts. At each step it scores those that were made of that step, and issues a new one: the models'
// predictions, blended and calibrated.
class Forecaster {
 public:
  Forecaster() = default;
  Forecaster(const ModelSet& set, StepIndex first);

  std::int64_t StepsBehind(const Variates& series, StepIndex end) const {
    return std::min(end, series.load.end()) - next_;
  }

  // The known steps before `end` that have yet to be given to Advance. Each is handed out once.
  std::vector<StepIndex> TakeSteps(const Variates& series, StepIndex end);

  // `predictions` are those of `set` from `origin`, [models, horizon]. The set may change.
  void Advance(const ModelSet& set, Origin origin, std::span<const Distribution> predictions);

  // The next forecast will be by these.
  void Select(const ModelSet& set) { blend_.Select(set); }

  // A forecast from a live origin, which starts with that step. It is not kept, and nothing is learnt from it.
  Forecast Preview(const ModelSet& set, Origin origin, std::span<const Distribution> predictions);

  // The newest forecast, if any step was known.
  const Forecast* Latest() const { return latest_ ? &*latest_ : nullptr; }

  // What was forecast of `time`, `notice` before it or as early as the horizon allows. Forgotten 5 minutes after it.
  std::optional<Band> Foreseen(Timestamp time, Duration notice) const;

  std::optional<Accuracy> accuracy() const;

  // Whether the last hours' error is well above the usual, and not merely because the load has been harder to follow.
  bool HasDrifted() const;

  std::vector<ModelShare> shares() const { return blend_.Shares(); }

  void Persist(auto& archive) {
    archive(step_, horizon_, next_, latest_, issued_, issued_bands_, blend_, calibration_, error_, naive_error_,
            p90_coverage_, p99_coverage_, recent_error_, recent_naive_error_);
  }

 private:
  struct Issued {
    std::optional<StepIndex> origin;
    TimeOfDay time_of_day;
    float last_load = kGap;  // A gap, if the origin may not be learnt from.

    void Persist(auto& archive) { archive(origin, time_of_day, last_load); }
  };

  void Score(StepIndex step, float truth);
  void Issue(const ModelSet& set, Origin origin, std::span<const Distribution> predictions);
  Forecast Combine(const ModelSet& set, Origin origin, std::span<const Distribution> predictions) const;
  TimeOfDay TimeOfDayAt(Origin origin) const;
  std::size_t SlotOf(StepIndex origin) const { return static_cast<std::uint64_t>(origin) % issued_.size(); }
  // Past the horizon, the last.
  const Band& IssuedBand(StepIndex origin, std::int64_t ahead) const;

  Duration step_{};
  int horizon_ = 0;
  StepIndex next_ = 0;
  std::optional<Forecast> latest_;
  std::vector<Issued> issued_;      // A ring of those that are still to be scored.
  std::vector<Band> issued_bands_;  // A ring for each step ahead.
  Blend blend_;
  Calibration calibration_;
  FadingMean error_, naive_error_, p90_coverage_, p99_coverage_;
  FadingMean recent_error_, recent_naive_error_;
};

}  // namespace foresail
