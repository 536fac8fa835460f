#pragma once

#include <span>
#include <vector>

#include "inference/features/cycle.h"
#include "series/history.h"

namespace foresail {

// The past of one series, as the models read it.
struct Variates {
  Variates() = default;
  Variates(std::int64_t history_steps, std::int64_t window_steps, int input_count);

  // The step's own load, whether or not it may be learnt from.
  float Observed(StepIndex step) const;

  // The load of the steps up to `origin`, with gaps bridged. Steps that may not be learnt from count as gaps, unless
  // the origin is one: then they are all that there is to follow.
  void CopyWindow(StepIndex origin, std::span<float> out) const;

  void ResizeWindow(std::int64_t steps);

  // Sets `cycle` and `swing` from the history so far.
  void MeasureShape(const ForecastSettings& settings);

  History load;    // Only what may be learnt from.
  History recent;  // The last window, whole.
  std::vector<History> inputs;
  Duration cycle = kDefaultCycle;
  float swing = 0;  // How far the load moves in half a horizon, on average.

  void Persist(auto& archive) { archive(load, recent, inputs, cycle, swing); }
};

// The moment that a forecast is made from. The step's load is known, and nothing after it is read.
struct Origin {
  const Variates* series;
  StepIndex step;
};

// Fills gaps by linear interpolation, and at the ends with the nearest value. False if all are gaps.
bool BridgeGaps(std::span<float> values);

}  // namespace foresail
