#pragma once

#include "placement/problem.h"
#include "rules/config/yaml.h"

namespace foresail {

// A class's `chain`, in an order in which each stage comes after those that it waits for.
std::vector<placement::Stage> ParseChain(const YamlValue& list, const std::vector<placement::Instance>& instances);

}  // namespace foresail
