#pragma once

#include "scaling/guards/guard.h"

namespace foresail {

// How long a count stays after it was last needed.
Duration HoldFor(const Policy& policy, const Observation& seen, const Bursts& bursts);

Floor Hold(const Moment& moment);

}  // namespace foresail
