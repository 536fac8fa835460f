#pragma once

#include "cli/replay_options.h"

namespace foresail {

// YAML that runs what a replay simulated: a whole rule, or the keys that flags have changed in the rule it was given.
std::string RuleToCopy(const ReplayOptions& options, const ReplayInput& input);

}  // namespace foresail
