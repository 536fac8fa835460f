#pragma once

#include "audit/finding.h"
#include "simulation/replay/replay.h"

namespace foresail::audit {

// A run may be null.
Timeline TimelineOf(const Course& course, std::initializer_list<const Run*> runs);

}  // namespace foresail::audit
