#pragma once

#include "cli/generate/warnings.h"
#include "rules/config/placement.h"

namespace foresail {

// A whole haproxy.cfg, for a placement that has `routing`.
std::string HaproxyConfig(const PlacementConfig& config, Warnings& warnings);

}  // namespace foresail
