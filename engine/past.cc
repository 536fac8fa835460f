#include "engine/past.h"

#include <cmath>

#include "inference/features/window.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

std::int64_t WindowSteps(const EngineSettings& settings) {
  return std::max<std::int64_t>(Lookback(settings.Forecasting()), Past::kRecentSteps);
}

}  // namespace

Past::Past(const EngineSettings& settings)
    : vetter_(settings),
      variates_(StepsIn(settings.history, settings.step), WindowSteps(settings), settings.inputs),
      peaks_(kRecentSteps) {
  SetCalendar(settings.calendar);
}

void Past::Record(const EngineSettings& settings, StepIndex first, std::span<const StepSample> samples,
                  const History& told, const LiveVetting& live) {
  vetter_.Preview(settings, first, samples, live);
  for (StepIndex step = first; step < first + std::ssize(samples); ++step) {
    const StepSample& sample = samples[step - first];
    if (!IsLoad(sample.load)) continue;
    const double replicas = std::isnan(sample.replicas) ? told.At(step) : sample.replicas;
    const Vetter::Verdict verdict = vetter_.Judge(settings, step, sample, replicas);
    if (verdict != Vetter::Verdict::kWrong) Keep(settings, step, sample, verdict == Vetter::Verdict::kSound);
    RecordPeak(step, sample.instants);
  }
}

void Past::Keep(const EngineSettings& settings, StepIndex step, const StepSample& sample, bool is_sound) {
  const Timestamp start = StartOf(step, settings.step);
  if (std::isnan(variates_.Observed(step))) ++steps_;
  first_seen_ = std::min(first_seen_, start);
  last_seen_ = std::max(last_seen_, start);
  const auto load = static_cast<float>(sample.load);
  variates_.recent.Set(step, load);
  const bool partial = settings.partial_for > 0s && start <= first_seen_ + settings.partial_for;
  const bool learnable = is_sound && sample.healthy && !partial && !settings.Excludes(step);
  variates_.load.Set(step, learnable ? load : kGap);
  for (std::size_t i = 0; i < sample.inputs.size(); ++i) {
    variates_.inputs[i].Set(step, learnable && IsInput(sample.inputs[i]) ? static_cast<float>(sample.inputs[i]) : kGap);
  }
}

void Past::RecordPeak(StepIndex step, std::span<const double> loads) {
  const double ceiling = vetter_.Ceiling(0);
  double peak = kGap;
  for (const double load : loads) {
    if (IsLoad(load) && (load <= ceiling || ceiling == 0)) peak = std::fmax(peak, load);
  }
  peaks_.Set(step, static_cast<float>(peak));
}

bool Past::IsShapeDue(const EngineSettings& settings) const {
  const bool is_used = settings.model != ModelKind::kNaive && settings.model != ModelKind::kHolt;
  return is_used && steps_ > steps_when_measured_ + StepsUntilMeasuredAgain(steps_when_measured_, settings.step);
}

void Past::MeasureShape(const EngineSettings& settings) {
  if (!IsShapeDue(settings)) return;
  variates_.MeasureShape(settings.Forecasting(), variates_.load.end());
  steps_when_measured_ = steps_;
}

void Past::FitWindow(const EngineSettings& settings) {
  variates_.ResizeWindow(WindowSteps(settings));
  steps_when_measured_ = 0;
}

}  // namespace foresail
