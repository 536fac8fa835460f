#pragma once

#include <string>
#include <vector>

#include "rules/config/placement.h"

namespace foresail {

// A whole haproxy.cfg, for a placement that has `routing`.
std::string HaproxyConfig(const PlacementConfig& config, std::vector<std::string>& warnings);

}  // namespace foresail
