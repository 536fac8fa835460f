#pragma once

#include "placement/search.h"

namespace foresail::placement {

// Spends the evaluations that are left on improving the best choice. It changes one slot at a time while that helps,
// and then starts again from a nearby choice, such as one with part of a chain on another machine.
void RunLocalSearch(Search& search);

}  // namespace foresail::placement
