#pragma once

#include "audit/history.h"

namespace foresail::audit {

// The load at which a replica uses all its CPU, if the two go together. For a queue, what a consumer handles at most.
std::optional<double> SaturationOf(const WorkloadHistory& history, const ReplayedLoad& recent, const PodQueries& pods,
                                   Lookup& lookup);

}  // namespace foresail::audit
