#pragma once

#include "audit/history.h"

namespace foresail::audit {

// Sentences on the workload's own HPA: whether its bounds were in the way, and whether another target would give most
// of what Foresail does. The finding has its verdict.
std::vector<std::string> PlainChanges(const Finding& finding, const SeriesReplay& series, const OwnHpa& own);

}  // namespace foresail::audit
