#pragma once

#include <optional>
#include <vector>

#include "scaling/proposal.h"
#include "scaling/recent_peaks.h"
#include "scaling/steadiness.h"

namespace foresail {

// What set the count.
enum class Cause {
  kLiveLoad,
  kForecast,
  kMin,
  kMax,
  kHold,
  kSteady,
  kFloor,
  kEvent,
  kScaleDownLimit,
  kIncident,
  kUnhealthy,
  kRecovering,
  kReadingHistory,
  kImpaired,
  kStalled,
  kNoTotal,
  kPinned,
  kMissingTerms,
  kUnconfirmed,
};

struct Decision {
  Proposal proposal;
  bool burst = false;          // Now or within the last minute.
  std::optional<int> desired;  // Absent while neither the history nor the present count is known.
  Cause cause = Cause::kLiveLoad;
  Timestamp until;  // When a hold, an incident or a recovery ends at the latest.
  Duration hold{};
  int floor = 0;  // The tuned one.
};

// What one workload's decisions carry from one to the next.
struct DecisionMemory {
  struct Count {
    Timestamp time;
    int replicas = 0;
  };
  struct Reading {
    Timestamp time;
    double load = 0;
  };

  std::optional<Reading> last;  // Absent after a gap.
  std::optional<double> planned_load;
  std::optional<int> desired;
  double descent = 0;               // The count as it comes down by the scale-down limit.
  RecentPeaks proposed;             // Within the longest hold.
  std::vector<Count> running;       // Within kDoublingPeriod.
  std::vector<Reading> bursts;      // Within the last hour: when each was last seen, and the load before it.
  std::optional<Reading> incident;  // When it began, and the load that was foreseen.
  Steadiness steadiness;
  Timestamp wary_until;
  Timestamp recovered_at;
};

// The policy: proposes a count, keeps it from falling where that is unsafe, and bounds it. It reads and changes
// nothing but its arguments.
Decision Decide(const Policy& policy, const Observation& seen, DecisionMemory& memory);

// There was no load to decide on. What comes next may be a rate over part of its window.
void NoteGap(DecisionMemory& memory);

// So many replicas were needed at a time that no decision saw.
void NoteNeed(DecisionMemory& memory, Timestamp time, int replicas);

// `memory` has caught up on steps, while live decisions had `interim`, and `running` replicas really run.
void TakeOver(const Policy& policy, DecisionMemory& memory, const DecisionMemory& interim, Timestamp now, int running);

// How long before now Observation::foreseen should have been forecast.
inline constexpr Duration kIncidentNotice = std::chrono::minutes(5);

}  // namespace foresail
