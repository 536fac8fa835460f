#pragma once

#include "rules/config/config.h"
#include "rules/config/yaml.h"

namespace foresail {

// The load of one replica: above 0.
double ParseLoad(const YamlValue& value);

// The keys of a `scale` section that say what a replica carries: target, capacity, goal and search. The rest of
// `workload` must have been read.
void ParseSizing(const YamlValue& section, Duration step, WorkloadSettings& workload, Policy& policy);

}  // namespace foresail
