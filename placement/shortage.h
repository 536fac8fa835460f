#pragma once

#include <string>
#include <vector>

#include "placement/cost.h"

namespace foresail::placement {

// A sentence for each resource that a plan of this cost lacks. There is none exactly if the plan is feasible.
std::vector<std::string> DescribeShortages(const Problem& problem, const Cost& cost);

}  // namespace foresail::placement
