#include "inference/features/variates.h"

#include <algorithm>
#include <cmath>

#include "series/vectorised.h"

namespace foresail {

Variates::Variates(std::int64_t history_steps, std::int64_t window_steps, int input_count)
    : load(history_steps), recent(window_steps), inputs(input_count, load) {}

float Variates::Observed(StepIndex step) const {
  const float value = load.At(step);
  return std::isnan(value) ? recent.At(step) : value;
}

void Variates::ResizeWindow(std::int64_t steps) {
  if (steps == recent.capacity()) return;
  History resized(steps);
  for (StepIndex step = recent.end() - steps; step < recent.end(); ++step) resized.Set(step, Observed(step));
  recent = std::move(resized);
}

void Variates::MeasureShape(const ForecastSettings& settings, StepIndex end) {
  cycle = FindCycle(load, settings.step, end);
  clock = FindClock(clock.calendar, load, settings.step, end);
  habits = MeasureHabits(*this, settings.step, end);
  const std::int64_t lag = 1 + settings.horizon / 2;
  std::vector<float> week(std::min(end - load.begin(), 7 * settings.StepsPerDay()) + lag);
  load.Copy(end - std::ssize(week), week);
  double moved = 0;
  std::int64_t moves = 0;
  for (std::int64_t i = lag; i < std::ssize(week); ++i) {
    const float move = std::abs(week[i] - week[i - lag]);
    if (std::isnan(move)) continue;
    moved += move;
    ++moves;
  }
  swing = moves > 0 ? static_cast<float>(moved / static_cast<double>(moves)) : 0;
}

std::size_t Origin::CopyWindow(std::span<float> out) const {
  const bool is_live = !std::isnan(live);
  (!is_live && std::isnan(series->load.At(step)) ? series->recent : series->load).Copy(step + 1 - std::ssize(out), out);
  if (is_live) out.back() = live;
  const auto first = std::find_if(out.begin(), out.end(), [](float value) { return !std::isnan(value); });
  BridgeGaps(out);
  return out.end() - first;
}

FORESAIL_VECTORISED bool BridgeGaps(std::span<float> values) {
  // Unlike a search, a count is vectorised.
  int gaps = 0;
  for (const float value : values) gaps += std::isnan(value) ? 1 : 0;
  if (gaps == 0) return !values.empty();
  std::int64_t last = -1;
  for (std::int64_t i = 0; i < std::ssize(values); ++i) {
    if (std::isnan(values[i])) continue;
    const float from = values[last < 0 ? i : last];
    for (std::int64_t gap = last + 1; gap < i; ++gap) {
      values[gap] = from + (values[i] - from) * static_cast<float>(gap - last) / static_cast<float>(i - last);
    }
    last = i;
  }
  if (last < 0) return false;
  std::fill(values.begin() + last + 1, values.end(), values[last]);
  return true;
}

}  // namespace foresail
