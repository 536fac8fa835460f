#include "scaling/decision.h"

#include <algorithm>
#include <cmath>

namespace foresail {
namespace {

using namespace std::chrono_literals;

constexpr Duration kBurstShownFor = 1min;
constexpr Duration kBurstsRememberedFor = 1h;
constexpr Duration kLongestBurst = 15min;  // A rise that lasts longer is a new level.
constexpr Duration kWaryFor = 2h;
constexpr int kHoldsWhileBursting = 3;
constexpr int kHoldsInIncident = 5;  // And the ordinary one after it.
constexpr int kHalvingsPerHold = 5;
constexpr double kIncidentShare = 0.5;
constexpr double kUnseenMargin = 2;  // The load of missing terms is a guess.

std::optional<Previous> RecallPrevious(const Observation& seen, DecisionMemory& memory) {
  const int replicas = seen.workload.current.value_or(memory.desired.value_or(0));
  std::erase_if(memory.running, [&](const auto& count) { return count.time <= seen.now - kDoublingPeriod; });
  memory.running.push_back({seen.now, replicas});
  if (!memory.last) return std::nullopt;
  int fewest = replicas;
  for (const auto& count : memory.running) fewest = std::min(fewest, count.replicas);
  return Previous{memory.last->load, memory.planned_load, replicas, fewest};
}

// Returns whether the flag is up. Rises that follow one another while it is are one burst.
bool TrackBursts(Timestamp now, bool rising, DecisionMemory& memory) {
  auto& bursts = memory.bursts;
  std::erase_if(bursts, [&](const auto& burst) { return burst.time < now - kBurstsRememberedFor; });
  const bool shown = !bursts.empty() && now - bursts.back().time <= kBurstShownFor;
  if (rising && shown) bursts.back().time = now;
  if (rising && !shown) {
    // A rise from a trough of the noise must not pass that trough off as the level before.
    const double before = std::max(memory.last->load, memory.steadiness.level().value_or(0));
    bursts.push_back({now, memory.incident ? memory.incident->load : before});
  }
  return rising || shown;
}

// The load that was foreseen, if the live load is far below it.
std::optional<double> MissingLoad(const Observation& seen, const DecisionMemory& memory) {
  if (!seen.foreseen) return std::nullopt;
  double expected = seen.foreseen->p50;
  // A surge stretches p99, and an incident both bounds, which must not hide the next incident.
  const double upper = std::min<double>(seen.foreseen->p99, 2 * seen.foreseen->p90 - expected);
  const double usual_swing = seen.now < memory.wary_until || expected == 0 ? 0 : upper / expected - 1;
  // A forecast made during a burst expects it to go on, but its end is no outage.
  if (!memory.bursts.empty() && seen.now - memory.bursts.back().time < kLongestBurst) {
    expected = std::min(expected, memory.bursts.back().load);
  }
  if (seen.load >= expected * std::min(kIncidentShare, 1 - usual_swing)) return std::nullopt;
  return expected;
}

// An incident begins when the load falls far below what was foreseen. Returns when it will be taken for the new normal,
// unless the load is back.
std::optional<Timestamp> TrackIncident(const Policy& policy, const Observation& seen, DecisionMemory& memory) {
  const std::optional<double> missing = MissingLoad(seen, memory);
  if (missing && !memory.incident) {
    memory.incident = {seen.now, *missing};
    if (seen.now >= memory.wary_until) memory.wary_until = seen.now + kWaryFor;
  }
  if (!memory.incident) return std::nullopt;
  const Timestamp end = memory.incident->time + kHoldsInIncident * policy.hold;
  if (seen.load >= kIncidentShare * memory.incident->load || (seen.now >= end && !missing)) memory.incident.reset();
  return memory.incident && seen.now < end ? std::optional(end) : std::nullopt;
}

Duration HoldFor(const Policy& policy, const Observation& seen, const DecisionMemory& memory) {
  if (policy.kind == PolicyKind::kHybrid) return policy.hold;
  const Duration hold = seen.tuning ? seen.tuning->hold : policy.hold;
  const int bursts = std::clamp(static_cast<int>(memory.bursts.size()), 1, kHoldsWhileBursting);
  return std::max(hold, bursts * std::min(hold, policy.hold));
}

double Descend(const Policy& policy, Timestamp now, const DecisionMemory& memory) {
  if (policy.hold == 0s) return 0;
  const Duration elapsed = memory.last ? std::max(now - memory.last->time, Duration::zero()) : 0s;
  return memory.descent * std::exp2(-kHalvingsPerHold * Seconds(elapsed) / Seconds(policy.hold));
}

Cause CauseOf(const Proposal& proposal, const Workload& workload) {
  if (proposal.unbounded < workload.min) return Cause::kMin;
  if (proposal.unbounded > workload.max) return Cause::kMax;
  return proposal.predictive > proposal.reactive ? Cause::kForecast : Cause::kLiveLoad;
}

Cause CauseOf(Sight sight) {
  if (sight == Sight::kReadingHistory) return Cause::kReadingHistory;
  if (sight == Sight::kStalled) return Cause::kStalled;
  if (sight == Sight::kPinned) return Cause::kPinned;
  return sight == Sight::kNoTotal ? Cause::kNoTotal : Cause::kImpaired;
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
  const Workload& workload = seen.workload;
  Decision decision{.proposal = Propose(policy, seen, RecallPrevious(seen, memory))};
  decision.cause = CauseOf(decision.proposal, workload);
  decision.burst = TrackBursts(seen.now, decision.proposal.burst, memory);
  const std::optional<Timestamp> incident_end = TrackIncident(policy, seen, memory);
  if (!memory.last) memory.recovered_at = seen.now + policy.rate_window;

  int count = decision.proposal.Replicas();
  const auto keep = [&](int replicas, Cause cause, Timestamp until = {}) {
    if (std::min(replicas, workload.max) <= count) return;
    count = std::min(replicas, workload.max);
    decision.cause = cause;
    decision.until = until;
  };

  decision.hold = HoldFor(policy, seen, memory);
  const int last = memory.desired.value_or(0);
  if (incident_end) keep(last, Cause::kIncident, *incident_end + decision.hold);
  memory.proposed.ForgetUntil(seen.now - std::max(decision.hold, policy.LongestHold()));
  memory.proposed.Add(seen.now, count);
  const RecentPeaks::Peak held = memory.proposed.After(seen.now - decision.hold);
  keep(held.replicas, Cause::kHold, held.time + decision.hold);
  if (seen.tuning && seen.tuning->floor > 0)
    decision.floor = std::min(Size(policy, workload, seen.tuning->floor), workload.max);
  keep(decision.floor, Cause::kFloor);
  keep(seen.event_min, Cause::kEvent);
  memory.steadiness.See(seen);
  if (policy.LongestHold() > policy.hold) {
    const int recent_peak = memory.proposed.After(seen.now - policy.LongestHold()).replicas;
    keep(memory.steadiness.Keep(last, count, recent_peak), Cause::kSteady);
  }

  const int standing = std::max(last, workload.current.value_or(0));
  if (seen.unseen > 0) {
    keep(std::min(standing, Size(policy, workload, seen.load + kUnseenMargin * seen.unseen)), Cause::kMissingTerms);
  }
  if (seen.unconfirmed) keep(standing, Cause::kUnconfirmed);
  if (seen.sight != Sight::kClear) keep(standing, CauseOf(seen.sight));
  if (!workload.healthy) keep(standing, Cause::kUnhealthy);
  if (seen.now < memory.recovered_at) keep(standing, Cause::kRecovering, memory.recovered_at);

  const double descent = Descend(policy, seen.now, memory);
  keep(static_cast<int>(descent), Cause::kScaleDownLimit);

  // A count that a guard or a floor has set was never needed, so nothing keeps it once they let go.
  if (count != last && count > held.replicas && decision.cause != Cause::kSteady) memory.steadiness.Forget();
  if (count == decision.proposal.Replicas() || (count != last && count == held.replicas)) memory.steadiness.NoteNeed();
  memory.descent = std::clamp<double>(descent, count, workload.max);
  memory.last = {seen.now, seen.load};
  memory.planned_load = decision.proposal.planned_load;
  memory.desired = count;
  if (seen.sight != Sight::kReadingHistory || workload.current) decision.desired = count;
  if (seen.unconfirmed) FollowUnconfirmed(policy, seen, decision);
  return decision;
}

void NoteGap(DecisionMemory& memory) { memory.last.reset(); }

void NoteNeed(DecisionMemory& memory, Timestamp time, int replicas) { memory.proposed.Add(time, replicas); }

void TakeOver(const Policy& policy, DecisionMemory& memory, const DecisionMemory& interim, Timestamp now, int running) {
  memory.proposed.Add(interim.proposed);
  memory.desired = std::max(memory.desired.value_or(0), running);
  memory.descent = std::max<double>(memory.descent, running);
  if (memory.last) memory.last->time = now;
  // History can be whole where the live load had a gap.
  memory.recovered_at = std::max(memory.recovered_at, interim.last ? interim.recovered_at : now + policy.rate_window);
}

}  // namespace foresail
