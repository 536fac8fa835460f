#include "scaling/policies/foresail.h"

#include <algorithm>
#include <cmath>

namespace foresail {
namespace {

// The width is mostly that of p90, as p99's leaps after each rare miss.
double PlanWithMargin(const Policy& policy, const Observation& seen) {
  constexpr double kP99Share = 0.2;
  constexpr double kP99PerP90 = 2.2;
  constexpr double kSurpriseThatLasts = 0.6;
  constexpr double kLargestNovelty = 1.5;
  const Forecast& forecast = *seen.forecast;
  const Margin margin = seen.tuning->margin;
  // The live load is newer than the forecast's last step.
  const Timestamp then = seen.now - seen.lag;
  const double surprise =
      then <= forecast.Start() ? 0 : kSurpriseThatLasts * std::max(0.0, seen.load - forecast.At(then).p50);
  double expected = seen.load;
  double planned = seen.load;
  for (const Band& band : forecast.Over(seen.now, seen.now + policy.Lead())) {
    const double width = std::lerp(kP99PerP90 * (band.p90 - band.p50), band.p99 - band.p50, kP99Share);
    expected = std::max(expected, band.p50 + surprise);
    planned = std::max(planned, band.p50 + surprise + margin.reach * width);
  }
  // A wide band is no reason to plan for far more than has ever come.
  return (1 + margin.spare) * std::min(planned, std::max(seen.tuning->highest, kLargestNovelty * expected));
}

}  // namespace

double ForesailPlan(const Policy& policy, const Observation& seen) {
  const double peak = seen.forecast->Peak(policy.bound.value_or(Bound::kP90), seen.now, seen.now + policy.Lead());
  return seen.tuning && seen.tuning->margin.reach > 0 ? std::max(peak, PlanWithMargin(policy, seen)) : peak;
}

}  // namespace foresail
