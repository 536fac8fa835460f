#include "inference/features/cycle.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "inference/features/sums.h"
#include "series/vectorised.h"

namespace foresail {
namespace {

constexpr std::int64_t kStepsSearched = 4096;
constexpr std::int64_t kShortestPeriod = 16;  // In steps. A multiple stands for a shorter one.
constexpr std::int64_t kLongestPeriod = 360;
constexpr std::int64_t kTurnsCompared = 4;
constexpr float kLeastCorrelation = 0.06F;

// A longer period must be clearly better, as every multiple of the true one also fits.
constexpr float kClearlyBetter = 1.15F;

// Changes have no trend to hide a cycle, and their square roots keep one surge from outweighing it.
std::vector<float> TamedChanges(const History& load, StepIndex end) {
  std::vector<float> changes(std::min(kStepsSearched, end - load.begin()));
  load.Copy(end - std::ssize(changes), changes);
  std::adjacent_difference(changes.begin(), changes.end(), changes.begin());
  if (!changes.empty()) changes.front() = 0;
  for (float& change : changes) change = std::isnan(change) ? 0 : std::copysign(std::sqrt(std::abs(change)), change);
  return changes;
}

}  // namespace

FORESAIL_VECTORISED Duration FindCycle(const History& load, Duration step, StepIndex end) {
  const std::vector<float> changes = TamedChanges(load, end);
  const auto covariance = [&](std::int64_t lag) {
    return Dot(std::span(changes).subspan(lag), std::span(changes).first(changes.size() - lag));
  };
  const auto longest = std::min<std::int64_t>(
      {kLongestPeriod, std::chrono::hours(12) / step, std::ssize(changes) / (2 * kTurnsCompared)});
  Duration cycle = kDefaultCycle;
  float to_beat = kLeastCorrelation * covariance(0) * kTurnsCompared;
  for (std::int64_t period = kShortestPeriod; period <= longest; ++period) {
    float fit = 0;
    for (std::int64_t turn = 1; turn <= kTurnsCompared; ++turn) fit += covariance(turn * period);
    if (fit <= to_beat) continue;
    cycle = period * step;
    to_beat = kClearlyBetter * fit;
  }
  return cycle;
}

}  // namespace foresail
