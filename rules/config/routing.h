#pragma once

#include "rules/config/placement.h"
#include "rules/config/yaml.h"

namespace foresail {

// A problem's `haproxy`, with the keys of its instances and classes that go with it. Those are checked even without.
std::optional<Routing> ParseRouting(const YamlValue& file, const placement::Problem& problem);

}  // namespace foresail
