#pragma once

#include "exporter/metrics/page.h"

namespace foresail {

struct PlacementSnapshot;

void AddPlacement(const PlacementSnapshot& snapshot, MetricsPage& page);

}  // namespace foresail
