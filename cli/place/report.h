#pragma once

#include "placement/solve.h"
#include "rules/placement/snapshot.h"

namespace foresail {

void PrintPlacementAsTable(const placement::Solution& solution, const Appraisal& appraisal);
void PrintPlacementAsJson(const placement::Solution& solution, const Appraisal& appraisal);

}  // namespace foresail
