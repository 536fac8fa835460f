#include "scaling/proposal.h"

#include <algorithm>
#include <cmath>

#include "scaling/policies/foresail.h"
#include "scaling/policies/hybrid.h"
#include "scaling/policies/twin.h"
#include "scaling/queueing/queue.h"
#include "scaling/queueing/sizing.h"
#include "scaling/queueing/twin.h"

namespace foresail {
namespace {

// With no other word on it, a target is taken to be this share of what a replica can serve.
constexpr double kUsualUtilisation = 0.7;

// A forecast is seldom exactly 0, and any more would keep the last pod.
bool IsIdle(const Observation& seen) {
  constexpr double kNegligible = 0.05;
  if (seen.load > 0 || seen.workload.min > 0) return false;
  const double scale = seen.tuning ? std::min(seen.workload.target, seen.tuning->typical) : seen.workload.target;
  return seen.forecast->Peak(Bound::kP50, seen.now, seen.forecast->End()) <= kNegligible * scale;
}

std::optional<double> ForecastLoad(const Policy& policy, const Observation& seen) {
  if (policy.kind == PolicyKind::kTwin) return seen.projected;
  if (!seen.forecast) return std::nullopt;
  if (IsIdle(seen)) return 0;
  return policy.kind == PolicyKind::kHybrid ? HybridPlan(seen) : ForesailPlan(policy, seen);
}

double LiveLoad(const Observation& seen) {
  const Workload& workload = seen.workload;
  return workload.slo ? LoadWithBacklog(seen.load, *workload.slo, workload.readings) : seen.load;
}

bool IsBurst(const Policy& policy, const Observation& seen, const Previous& previous) {
  if (seen.load <= (1 + policy.burst_rise) * previous.load) return false;
  if (policy.kind == PolicyKind::kHybrid) return previous.load > 0;
  // Noise near zero is no burst, and nor is a rise that was planned for.
  return seen.load - previous.load >= seen.workload.target && seen.load > previous.planned_load.value_or(0);
}

// A margin that does not fit under max is no proof of it.
bool IsOutOfReach(const Policy& policy, const Observation& seen, const Proposal& proposal) {
  const Workload& workload = seen.workload;
  if (!IsAttainable(*workload.slo)) return true;
  if (proposal.unbounded <= workload.max) return false;
  const double expected = seen.forecast ? seen.forecast->Peak(Bound::kP50, seen.now, seen.now + policy.Lead()) : 0;
  return !Suffices(workload.max, std::max(LiveLoad(seen), expected), *workload.slo);
}

}  // namespace

int ReplicasFor(double load, double target) {
  return static_cast<int>(std::min<double>(std::ceil(load / target * kRoundingAllowance), kMostReplicas));
}

int Size(const Policy& policy, const Workload& workload, double load) {
  load *= 1 + policy.headroom;
  if (!workload.slo) return ReplicasFor(load, workload.target);
  Slo slo = *workload.slo;
  // A goal that is out of reach asks for max, unless none was set.
  if (workload.max == kMostReplicas && !IsAttainable(slo))
    slo.latency = kNextToNoWait * LeastLatency(slo.service, slo.percentile);
  if (policy.kind == PolicyKind::kTwin) return TwinReplicas(load, slo, workload);
  return FewestReplicas(load, slo);
}

double Capacity(const Policy& policy, const Workload& workload) {
  return workload.slo ? workload.slo->service.Saturation()
                      : policy.capacity.value_or(workload.ceiling.value_or(workload.target / kUsualUtilisation));
}

std::optional<double> PlannedLoad(const Policy& policy, const Observation& seen) {
  if (policy.kind == PolicyKind::kReactive) return std::nullopt;
  const std::optional<double> forecast = ForecastLoad(policy, seen);
  if (!seen.event_load) return forecast;
  if (seen.events.with_factor->factor > 1) return std::max(forecast, seen.event_load);
  // A quiet time is believed only for as long as the load bears it out.
  return seen.load <= *seen.event_load ? std::min(forecast, seen.event_load) : forecast;
}

std::optional<double> LoadPerReplica(const Workload& workload, int replicas) {
  if (!workload.slo) return workload.target;
  replicas = std::max(replicas, 1);
  const double load = BreakingLoad(replicas, *workload.slo);
  return load > 0 ? std::optional(load / replicas) : std::nullopt;
}

double SizedLoad(const Policy& policy, const Observation& seen) {
  return (1 + policy.headroom) * std::max(LiveLoad(seen), PlannedLoad(policy, seen).value_or(0));
}

Proposal Propose(const Policy& policy, const Observation& seen, const std::optional<Previous>& previous) {
  const Workload& workload = seen.workload;
  Proposal proposal{.reactive = Size(policy, workload, LiveLoad(seen)),
                    .planned_load = PlannedLoad(policy, seen),
                    .burst = previous && IsBurst(policy, seen, *previous)};
  if (proposal.burst && policy.kind == PolicyKind::kHybrid) {
    proposal.reactive = HybridBurstReplicas(seen.load, *previous);
  }
  if (proposal.planned_load) proposal.predictive = Size(policy, workload, *proposal.planned_load);

  proposal.unbounded = proposal.Replicas();
  proposal.unbounded_reactive = proposal.reactive;
  proposal.out_of_reach = workload.slo && IsOutOfReach(policy, seen, proposal);
  proposal.reactive = std::clamp(proposal.reactive, workload.min, workload.max);
  if (proposal.predictive) proposal.predictive = std::clamp(*proposal.predictive, workload.min, workload.max);
  return proposal;
}

}  // namespace foresail
