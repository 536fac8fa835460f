#pragma once

#include "audit/history.h"

namespace foresail::audit {

// Nothing unless Prometheus has at least an hour of Foresail's recommendations for the workload.
std::optional<Scorecard> ScorecardOf(const ScaleTarget& target, const WorkloadHistory& history,
                                     const ReplaySettings& settings, Lookup& lookup);

}  // namespace foresail::audit
