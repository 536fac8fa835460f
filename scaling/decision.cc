#include "scaling/decision.h"

#include <algorithm>

#include "scaling/guards/hold.h"
#include "scaling/guards/missing_inputs.h"
#include "scaling/guards/planned_event.h"
#include "scaling/guards/standby.h"
#include "scaling/guards/steady.h"
#include "scaling/guards/untuned.h"

namespace foresail {
namespace {

std::optional<Previous> PreviousOf(const Observation& seen, DecisionMemory& memory) {
  const int replicas = seen.workload.current.value_or(memory.desired.value_or(0));
  const int doubling_base = memory.doubling_base.Pass(seen.now, replicas);
  if (!memory.last) return std::nullopt;
  return Previous{memory.last->load, memory.last->planned_load, replicas, doubling_base};
}

// Also sets the decision's burst and hold.
void UpdateSignals(const Policy& policy, const Observation& seen, Decision& decision, DecisionMemory& memory) {
  Signals& signals = memory.signals;
  decision.burst = signals.bursts.See(seen.now, decision.proposal.burst, seen.load);
  decision.hold = HoldFor(policy, seen, signals.bursts);
  signals.needs.ForgetUntil(seen.now - std::max(decision.hold, policy.LongestHold()));
  signals.needs.Add(seen.now, decision.proposal.unbounded);
}

Cause CauseOf(const Proposal& proposal, const Observation& seen) {
  if (proposal.unbounded < seen.workload.min) return Cause::kMin;
  if (proposal.unbounded > seen.workload.max) return Cause::kMax;
  if (proposal.unbounded == proposal.unbounded_reactive) return Cause::kLiveLoad;
  if (proposal.is_for_event) return Cause::kEvent;
  return seen.tuning && seen.tuning->margin.utilisation ? Cause::kLiveLoad : Cause::kForecast;
}

// The memory knows nothing of this, so the count returns at once if the rise is not confirmed.
void FollowUnconfirmed(const Policy& policy, const Observation& seen, Decision& decision) {
  const int replicas = std::min(Size(policy, seen.workload, *seen.unconfirmed), seen.workload.max);
  decision.proposal.reactive = std::max(decision.proposal.reactive, replicas);
  decision.burst = true;
  if (!decision.desired || replicas <= *decision.desired) return;
  decision.desired = replicas;
  decision.cause = Cause::kUnconfirmed;
}

}  // namespace

Decision Decide(const Policy& policy, const Observation& seen, DecisionMemory& memory) {
  const int max = seen.workload.max;
  Decision decision{.proposal = Propose(policy, seen, PreviousOf(seen, memory)), .tuning = seen.tuning};
  if (seen.forecast && seen.tuning && !seen.tuning->margin.utilisation && !policy.bound)
    decision.price = seen.tuning->margin.price;
  UpdateSignals(policy, seen, decision, memory);

  Moment moment{policy, seen, memory.signals, memory.desired.value_or(0), {}, decision.hold};
  if (memory.last) moment.elapsed = std::max(seen.now - memory.last->time, Duration{});
  const std::optional<Floor> standby = Standby(moment);
  decision.floor = standby ? std::min(standby->replicas, max) : 0;
  // A dip must not end what is worth keeping any sooner than what is needed.
  const Floor steady = Steady(moment, decision.proposal);
  NoteNeed(memory, seen.now, steady.replicas);
  // Of equal floors, the first gives the cause.
  const std::array<std::optional<Floor>, 10> floors{memory.incident.Keep(moment),
                                                    steady,
                                                    Hold(moment),
                                                    standby,
                                                    PlannedEvent(moment),
                                                    MissingInputs(moment),
                                                    memory.relief.Keep(moment),
                                                    memory.doubt.Keep(moment),
                                                    Untuned(moment),
                                                    memory.descent.Keep(moment)};
  Floor highest{decision.proposal.Replicas(), CauseOf(decision.proposal, seen)};
  for (const std::optional<Floor>& floor : floors) {
    if (floor && std::min(floor->replicas, max) > highest.replicas)
      highest = {std::min(floor->replicas, max), floor->cause, floor->until};
  }

  memory.last = {seen.now, seen.load, decision.proposal.planned_load};
  memory.desired = highest.replicas;
  decision.cause = highest.cause;
  decision.until = highest.until;
  if (seen.doubt != Cause::kReadingHistory || seen.workload.current) decision.desired = highest.replicas;
  if (seen.unconfirmed) FollowUnconfirmed(policy, seen, decision);
  return decision;
}

void TakeOver(const Policy& policy, DecisionMemory& memory, const DecisionMemory& interim, Timestamp now, int running) {
  memory.desired = std::max(memory.desired.value_or(0), running);
  if (memory.last) memory.last->time = now;
  memory.relief = interim.relief;  // Only live decisions see the goal.
  // History can be whole where the live load had a gap.
  memory.doubt.DoubtUntil(interim.last ? interim.doubt.recovered_at() : now + policy.rate_window);
}

}  // namespace foresail
