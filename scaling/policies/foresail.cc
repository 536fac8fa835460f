#include "scaling/policies/foresail.h"

#include <algorithm>

#include "scaling/proposal.h"
#include "scaling/shipped_hpa.h"

namespace foresail {
namespace {

// Each quantile's highest, as a load that is high in one step is likely to be so in the next.
Distribution PeakOf(const Policy& policy, const Observation& seen) {
  const Forecast& forecast = *seen.forecast;
  // Evaluations within a step look equally far, or the count would rise and fall with the clock.
  const Timestamp step_end = StartOf(StepAt(seen.now, forecast.step) + 1, forecast.step);
  const Timestamp until = std::min(step_end, seen.now + std::chrono::minutes(1)) + policy.Lead() - Duration(1);
  // What is left of the step under way counts only if a new replica could serve in it.
  const Timestamp from = std::min({step_end, seen.now + policy.startup, until});
  Distribution peak;
  for (const Distribution& step : forecast.DistributionsOver(from, until)) {
    for (std::size_t i = 0; i < kChances.size(); ++i) peak.loads[i] = std::max(peak.loads[i], step.loads[i]);
  }
  return peak;
}

Distribution AtLeast(Distribution peak, double load) {
  for (float& quantile : peak.loads) quantile = std::max(quantile, static_cast<float>(load));
  return peak;
}

// A wide forecast is no reason to plan for far more than has ever come.
double HighestPlausible(const Observation& seen, const Distribution& peak) {
  constexpr double kLargestNovelty = 1.5;
  return std::max(seen.tuning ? seen.tuning->highest : 0, kLargestNovelty * peak.median());
}

// A target leaves room below the capacity, and a rare load may use it.
double WithinCapacity(const Workload& workload, double load) { return load * workload.target / Capacity(workload); }

// With a target, noise makes nothing late, and so has no price. Yet each of its peaks would start a replica.
double WithinNoise(const Band& peak) {
  constexpr double kTolerance = 1.1;
  constexpr double kWidestSwing = 4;  // In distances from the median to p90.
  return std::min(kTolerance * peak.p90, peak.p50 + kWidestSwing * (peak.p90 - peak.p50));
}

}  // namespace

Planner::Planner(const Policy& policy, const Observation& seen)
    : policy_(policy),
      seen_(seen),
      is_idle_(IsIdle(seen)),
      forecast_peak_(PeakOf(policy, seen)),
      peak_(AtLeast(forecast_peak_, seen.load)),
      risk_(peak_, HighestPlausible(seen, peak_)) {}

LoadPlan Planner::For(const Margin& margin) const {
  if (is_idle_) return {};
  if (policy_.bound) return {seen_.forecast->Peak(*policy_.bound, seen_.now, seen_.now + policy_.Lead())};
  LoadPlan plan = margin.utilisation ? Reactive(*margin.utilisation) : Priced(margin.price);
  if (!policy_.KeepsByPrice()) plan.worth_keeping = 0;
  return plan;
}

LoadPlan Planner::Reactive(double utilisation) const {
  constexpr double kHpaBand =
      1.1 / 0.9;  // An HPA ignores a tenth either way. No shortfall is allowed here, so all lies above.
  const double load = ReactiveLoad(seen_, utilisation);
  return {load, HasRoomAboveTarget() ? kHpaBand * load : 0};
}

LoadPlan Planner::Priced(double price) const {
  constexpr double kKeepingOverStarting = 2;  // A replica that runs has had its start paid for.
  const auto at = [&](double a_price) { return WithinCapacity(seen_.workload, risk_.CheapestLevel(a_price)); };
  // Replicas that were always busy would set off the CPU backstop.
  const double least = peak_.median() * (policy_.target_is_capacity ? 100.0 / kHighestCpuBackstop : 1);
  // After a dip the forecast may lag. Running replicas then keep their margin over the live load.
  const double lag = WithinCapacity(seen_.workload, peak_.median() - forecast_peak_.median());
  const double kept = at(std::max(kUsualPrice, kKeepingOverStarting * price)) + lag;
  return {std::max(least, at(price)), std::max(kept, HasRoomAboveTarget() ? WithinNoise(peak_.band()) : 0)};
}

bool Planner::HasRoomAboveTarget() const { return seen_.workload.target < Capacity(seen_.workload); }

double ReactiveLoad(const Observation& seen, double utilisation) {
  return std::max(seen.load, WithinCapacity(seen.workload, seen.load / utilisation));
}

}  // namespace foresail
