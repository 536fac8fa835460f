#pragma once

#include <span>
#include <vector>

#include "inference/features/cycle.h"
#include "inference/features/habits.h"
#include "inference/features/local_clock.h"
#include "inference/settings.h"
#include "series/history.h"

namespace foresail {

// The past of one series, as the models read it.
struct Variates {
  Variates() = default;
  Variates(std::int64_t history_steps, std::int64_t window_steps, int input_count);

  // The step's own load, whether or not it may be learnt from.
  float Observed(StepIndex step) const;

  void ResizeWindow(std::int64_t steps);

  // Sets the last four members from the steps before `end`.
  void MeasureShape(const ForecastSettings& settings, StepIndex end);

  History load;    // Only what may be learnt from.
  History recent;  // The last window, whole.
  std::vector<History> inputs;
  Duration cycle = kDefaultCycle;
  float swing = 0;  // How far the load moves in half a horizon, on average.
  LocalClock clock;
  Habits habits;

  void Persist(auto& archive) { archive(load, recent, inputs, cycle, swing, clock, habits); }
};

// When a series of `steps` is due for Variates::MeasureShape again.
constexpr std::int64_t StepsUntilMeasuredAgain(std::int64_t steps, Duration step) {
  return std::min(steps / 2, StepsIn(std::chrono::hours(12), step));
}

// The moment that a forecast is made from. The step's load is known, and nothing after it is read.
struct Origin {
  const Variates* series;
  StepIndex step;
  float live = kGap;  // Stands for the load of a step that is not over.

  // The load of the steps up to here, with gaps bridged. Steps that may not be learnt from count as gaps, unless the
  // last recorded one is such: then they are all that there is to follow. Returns how many lie after the leading gaps.
  std::size_t CopyWindow(std::span<float> out) const;
};

// Fills gaps by linear interpolation, and at the ends with the nearest value. False if all are gaps.
bool BridgeGaps(std::span<float> values);

}  // namespace foresail
