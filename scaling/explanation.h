#pragma once

#include <string>

#include "scaling/decision.h"

namespace foresail {

// For a person: why the count is what it is.
std::string Explain(const Policy& policy, const Observation& seen, const Decision& decision);

// That the objective is out of reach, and what would help.
std::string Explain(const Policy& policy, const Shortfall& shortfall);

// A load to three or so digits.
std::string FormatLoad(double load);

}  // namespace foresail
