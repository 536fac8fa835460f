#pragma once

#include <optional>

#include "scaling/policy.h"
#include "scaling/signals/bursts.h"
#include "scaling/signals/recent_peaks.h"

namespace foresail {

// A guard keeps the count from falling where that would be unsafe. It gives a floor, and the highest floor wins. It
// reads its own state and a Moment, and nothing of any other guard.
struct Floor {
  int replicas = 0;
  Cause cause = Cause::kHold;
  Timestamp until;  // When it ends at the latest, if that is known.
};

// What the load has been doing, whatever was decided.
struct Signals {
  RecentPeaks<int> needs;  // The counts that were proposed within the longest hold, without any bounds.
  Bursts bursts;

  void Persist(auto& archive) { archive(needs, bursts); }
};

// One decision, as every guard sees it. The signals include it.
struct Moment {
  const Policy& policy;
  const Observation& seen;
  const Signals& signals;
  int last = 0;                     // The count that was decided before.
  std::optional<Duration> elapsed;  // Since then. Absent after a gap.
  Duration hold{};                  // As tuned, or lengthened by bursts.

  // The count that runs, or is about to.
  int Standing() const { return std::max(last, seen.workload.current.value_or(0)); }
};

}  // namespace foresail
