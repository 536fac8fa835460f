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

std::optional<LoadPlan> PlanByForecast(const Policy& policy, const Observation& seen) {
  if (policy.kind == PolicyKind::kTwin) return seen.projected ? std::optional(LoadPlan{*seen.projected}) : std::nullopt;
  if (!seen.forecast) return std::nullopt;
  if (policy.kind == PolicyKind::kHybrid) return LoadPlan{IsIdle(seen) ? 0 : HybridPlan(seen)};
  return Planner(policy, seen).For(seen.tuning ? seen.tuning->margin : Margin{});
}

std::optional<LoadPlan> PlanOf(const Policy& policy, const Observation& seen) {
  if (policy.kind == PolicyKind::kReactive) return std::nullopt;
  return WithEvents(policy, seen, PlanByForecast(policy, seen));
}

// No forecast sets the margin for a rise that only an event tells of.
std::optional<double> PlanByEvent(const Policy& policy, const Observation& seen) {
  if (!seen.event_load) return std::nullopt;
  const bool needs_margin =
      policy.target_is_capacity && policy.kind == PolicyKind::kForesail && seen.events.with_factor->factor > 1;
  return *seen.event_load / (needs_margin ? kUsualUtilisation : 1);
}

// The margin below a capacity comes from the forecast. A count that runs while the history is read has one already.
bool LacksMargin(const Policy& policy, const Observation& seen) {
  const bool keeps_current = seen.doubt == Cause::kReadingHistory && seen.workload.current;
  return policy.target_is_capacity && policy.kind == PolicyKind::kForesail && !seen.forecast && !keeps_current;
}

// Only `foresail` chooses a margin, so the other policies get the usual one.
double TargetOf(const Policy& policy, const Workload& workload) {
  return workload.target * (policy.target_is_capacity && policy.kind != PolicyKind::kForesail ? kUsualUtilisation : 1);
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
  if (!workload.slo) return ReplicasFor(load, TargetOf(policy, workload));
  Slo slo = *workload.slo;
  // A goal that is out of reach asks for max, unless none was set.
  if (workload.max == kMostReplicas && !IsAttainable(slo))
    slo.latency = kNextToNoWait * LeastLatency(slo.service, slo.percentile);
  if (policy.kind == PolicyKind::kTwin) return TwinReplicas(load, slo, workload);
  return FewestReplicas(load, slo);
}

double Capacity(const Workload& workload) {
  return workload.slo ? workload.slo->service.Saturation()
                      : workload.capacity.value_or(workload.ceiling.value_or(workload.target / kUsualUtilisation));
}

std::optional<LoadPlan> WithEvents(const Policy& policy, const Observation& seen, const std::optional<LoadPlan>& plan) {
  const std::optional<double> event = PlanByEvent(policy, seen);
  if (!event) return plan;
  if (seen.events.with_factor->factor > 1)
    return plan ? LoadPlan{std::max(plan->load, *event), plan->worth_keeping} : LoadPlan{*event};
  // In a time that is less quiet than was said, the live load shows what to expect.
  constexpr double kRoomToGrow = 1.5;
  const double most = seen.load <= *event ? *event : kRoomToGrow * seen.load;
  return plan ? std::optional(LoadPlan{std::min(plan->load, most), std::min(plan->worth_keeping, most)}) : std::nullopt;
}

DeploymentModel ModelOf(const Policy& policy, const Workload& workload) {
  return {.capacity = Capacity(workload),
          .slo = workload.slo,
          .startup = policy.startup,
          .overload_is_all_late = policy.target_is_capacity};
}

bool RunsAtUsualUtilisation(const Policy& policy, const Observation& seen) {
  return LacksMargin(policy, seen) || TargetOf(policy, seen.workload) < seen.workload.target;
}

// A forecast is seldom exactly 0, and any more would keep the last pod.
bool IsIdle(const Observation& seen) {
  constexpr double kNegligible = 0.05;
  if (seen.load > 0 || seen.workload.min > 0) return false;
  const double scale = seen.tuning ? std::min(seen.workload.target, seen.tuning->typical) : seen.workload.target;
  return seen.forecast->Peak(Bound::kP50, seen.now, seen.forecast->End()) <= kNegligible * scale;
}

std::optional<double> LoadPerReplica(const Workload& workload, int replicas) {
  if (!workload.slo) return workload.target;
  replicas = std::max(replicas, 1);
  const double load = BreakingLoad(replicas, *workload.slo);
  return load > 0 ? std::optional(load / replicas) : std::nullopt;
}

double SizedLoad(const Policy& policy, const Observation& seen) {
  return (1 + policy.headroom) * std::max(LiveLoad(seen), PlanOf(policy, seen).value_or(LoadPlan{}).load);
}

Proposal Propose(const Policy& policy, const Observation& seen, const std::optional<Previous>& previous) {
  const Workload& workload = seen.workload;
  const double live_load = LiveLoad(seen) / (LacksMargin(policy, seen) ? kUsualUtilisation : 1);
  Proposal proposal{.reactive = Size(policy, workload, live_load),
                    .burst = previous && IsBurst(policy, seen, *previous)};
  if (proposal.burst && policy.kind == PolicyKind::kHybrid) {
    proposal.reactive = HybridBurstReplicas(seen.load, *previous);
  }
  if (const std::optional<LoadPlan> plan = PlanOf(policy, seen)) {
    proposal.predictive = Size(policy, workload, plan->load);
    proposal.planned_load = plan->load;
    proposal.is_for_event = plan->load == PlanByEvent(policy, seen);
    proposal.worth_keeping = plan->worth_keeping;
  }

  proposal.unbounded = proposal.Replicas();
  proposal.unbounded_reactive = proposal.reactive;
  proposal.out_of_reach = workload.slo && IsOutOfReach(policy, seen, proposal);
  proposal.reactive = std::clamp(proposal.reactive, workload.min, workload.max);
  if (proposal.predictive) proposal.predictive = std::clamp(*proposal.predictive, workload.min, workload.max);
  return proposal;
}

}  // namespace foresail
