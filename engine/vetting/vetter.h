#pragma once

#include <limits>

#include "engine/samples.h"
#include "engine/settings.h"
#include "engine/vetting/belief.h"
#include "engine/vetting/confirmation.h"
#include "engine/vetting/missing_terms.h"
#include "engine/vetting/total_watch.h"
#include "engine/vetting/usual_peak.h"

namespace foresail {

// What the live samples of a series leave for vetting the next.
struct LiveVetting {
  Confirmation confirmation;
  std::optional<double> believed_load;

  void Persist(auto& archive) { archive(confirmation, believed_load); }
};

// Says how far to believe one series' load, before anything forecasts it or acts on it.
class Vetter {
 public:
  enum class Verdict {
    kSound,
    kOdd,    // To be followed, but not learnt from.
    kWrong,  // As far as we know yet.
  };

  Vetter() = default;
  explicit Vetter(const EngineSettings& settings);

  // Before consecutive steps are judged. The first of all have no past, and are compared with those that follow.
  void Preview(const EngineSettings& settings, StepIndex first, std::span<const StepSample> samples,
               const LiveVetting& live);

  // A step with a valid load. `replicas` is how many ran, or a gap.
  Verdict Judge(const EngineSettings& settings, StepIndex step, const StepSample& sample, double replicas);

  // Likewise, for a live sample.
  Belief Weigh(const EngineSettings& settings, Timestamp now, const LiveSample& sample, double replicas,
               LiveVetting& live) const;

  // The most that would be believed at once, of a workload with this target.
  double Ceiling(double target) const;

  void Persist(auto& archive) {
    archive(last_step_, last_step_load_, usual_peak_, first_level_, step_confirmation_, spike_, surging_for_,
            whole_from_, missing_terms_, lacks_terms_, total_watch_);
  }

 private:
  static constexpr double kNoCeiling = std::numeric_limits<double>::infinity();

  double UsualStep() const;
  bool Confirms(const EngineSettings& settings, Timestamp time, double load);
  double LiveUsualPeak(double target, const LiveVetting& live) const;
  void WeighTotal(const EngineSettings& settings, Belief& belief) const;

  std::optional<StepIndex> last_step_;
  std::optional<double> last_step_load_;  // That was believed.
  UsualPeak usual_peak_;
  double first_level_ = kNoCeiling;  // Stands in for it at first.
  Confirmation step_confirmation_;
  double spike_ = 0;  // The highest of the steps that are above the ceiling now.
  Duration surging_for_{};
  Timestamp whole_from_;  // Steps that end before this hold rates over part of their range.
  MissingTerms missing_terms_;
  bool lacks_terms_ = false;  // As of the last step, and by enough to mislead the models.
  TotalWatch total_watch_;
};

}  // namespace foresail
