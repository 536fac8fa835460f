#pragma once

#include "audit/finding.h"

namespace foresail::audit {

// Sets the verdict and its reason, from the three runs.
void Judge(Finding& finding);

}  // namespace foresail::audit
