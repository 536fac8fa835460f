#pragma once

#include "scaling/policy.h"

namespace foresail {

// The default policy plans for a bound of the forecast over the lead time, or for the tuned margin if that is more.
// There must be a forecast.
double ForesailPlan(const Policy& policy, const Observation& seen);

}  // namespace foresail
