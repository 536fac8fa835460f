#include "engine/vetting/vetter.h"

#include <cmath>
#include <utility>

namespace foresail {
namespace {

constexpr Duration kLongestSurge = std::chrono::hours(2);  // One that lasts longer is a new level.
constexpr double kMisleadingShare = 0.1;                   // Of the load, unseen.

MissingTerms::Reading ReadingOf(Timestamp time, double load, double terms, double replicas) {
  return {time, static_cast<float>(load), static_cast<float>(terms), static_cast<float>(replicas)};
}

}  // namespace

Vetter::Vetter(const EngineSettings& settings)
    : usual_peak_(settings.history), missing_terms_(settings.SettlingTime()), total_watch_(settings.SettlingTime()) {}

void Vetter::Preview(const EngineSettings& settings, StepIndex first, std::span<const StepSample> samples,
                     const LiveVetting& live) {
  if (usual_peak_.value()) return;
  // Of so many steps, one wrong sample reaches less than half.
  const std::int64_t enough = 2 * (StepsIn(settings.confirm_after, settings.step) + 1) + 1;
  std::vector<double> loads;
  for (StepIndex step = first; step < first + std::ssize(samples) && std::ssize(loads) < enough; ++step) {
    if (const double load = samples[step - first].load; IsLoad(load) && load > 0 && !settings.Excludes(step))
      loads.push_back(load);
  }
  if (loads.empty()) return;
  std::sort(loads.begin(), loads.end());
  first_level_ = loads[(loads.size() - 1) / 2];
  if (std::ssize(loads) < enough && live.believed_load > 0.0)
    first_level_ = std::min(first_level_, *live.believed_load);
}

double Vetter::UsualStep() const { return usual_peak_.value().value_or(first_level_); }

Vetter::Verdict Vetter::Judge(const EngineSettings& settings, StepIndex step, const StepSample& sample,
                              double replicas) {
  const double usual = UsualStep();
  if (step > last_step_) {
    const Timestamp end = StartOf(step + 1, settings.step);
    if (std::exchange(last_step_, step) != step - 1) whole_from_ = end + settings.SettlingTime();
    if (settings.Excludes(step)) return Verdict::kOdd;
    if (!Confirms(settings, StartOf(step, settings.step), sample.load)) return Verdict::kWrong;
    // A load that reads low after a gap would hide a later fall.
    if (!std::isnan(sample.terms) && end >= whole_from_) {
      lacks_terms_ =
          missing_terms_.Pass(ReadingOf(end, sample.load, sample.terms, replicas)) > kMisleadingShare * sample.load;
    }
    total_watch_.Pass(end, sample.load, sample.replicas);
  } else if (sample.load > step_confirmation_.Ceiling(usual)) {
    return Verdict::kWrong;  // It is recorded again, and must not count twice.
  }
  return sample.load > kSurge * usual || lacks_terms_ ? Verdict::kOdd : Verdict::kSound;
}

bool Vetter::Confirms(const EngineSettings& settings, Timestamp time, double load) {
  const double usual = UsualStep();
  // One wrong sample can reach into two steps more than it fills.
  const bool believed = step_confirmation_.Believes(time, load, usual, settings.confirm_after + settings.step);
  if (!believed) {
    spike_ = std::max(spike_, load);
    return false;
  }
  last_step_load_ = load;
  usual_peak_.Add(time, load);
  if (const double spike = std::exchange(spike_, 0); spike > 0 && load <= kSurge * usual)
    usual_peak_.AddSpike(time, spike);
  surging_for_ = load > kSurge * usual ? surging_for_ + settings.step : Duration{};
  if (surging_for_ > kLongestSurge) usual_peak_.Shift(time, load);
  return true;
}

double Vetter::Ceiling(double target) const {
  if (!last_step_) return kNoCeiling;
  return step_confirmation_.Ceiling(std::max(usual_peak_.value().value_or(0), target));
}

// A wrong sample makes a leap, so a load that climbs is followed all the way.
double Vetter::LiveUsualPeak(double target, const LiveVetting& live) const {
  const double usual = std::max({last_step_ ? Ceiling(0) / kSurge : 0, live.believed_load.value_or(0), target});
  if ((!last_step_ && !live.believed_load) || usual == 0) return kNoCeiling;
  return usual;
}

Belief Vetter::Weigh(const EngineSettings& settings, Timestamp now, const LiveSample& sample, double replicas,
                     LiveVetting& live) const {
  Belief belief{.load = sample.load, .lag = sample.lag, .stalled = sample.stalled};
  const Timestamp then = now - sample.lag;
  if (!live.believed_load && IsLoad(sample.earlier_load)) live.believed_load = sample.earlier_load;
  const double usual = LiveUsualPeak(sample.workload ? sample.workload->target : 0, live);
  if (live.confirmation.Believes(then, sample.load, usual, settings.confirm_after)) {
    live.believed_load = sample.load;
  } else {
    belief.unconfirmed = live.confirmation.Ceiling(usual);
    belief.load = live.believed_load.value_or(last_step_load_.value_or(usual));
  }
  // Only steps move the record on, so that a restart comes to the same.
  if (!std::isnan(sample.terms)) {
    belief.unseen = MissingTerms(missing_terms_).Pass(ReadingOf(then, belief.load, sample.terms, replicas));
  }
  if (sample.starved) belief.unseen = std::max({belief.unseen, belief.load, usual_peak_.value().value_or(0)});
  WeighTotal(settings, belief);
  return belief;
}

void Vetter::WeighTotal(const EngineSettings& settings, Belief& belief) const {
  if (!settings.policy) return;  // Anything may be forecast.
  belief.is_counter = settings.named_like_counter && (!last_step_ || total_watch_.MayBeCounter());
  const bool text_tells = settings.named_like_counter ? belief.is_counter : !settings.not_total.empty();
  belief.not_total = text_tells ? settings.not_total : total_watch_.Problem();
}

}  // namespace foresail
