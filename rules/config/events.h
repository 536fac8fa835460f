#pragma once

#include "rules/config/yaml.h"
#include "scaling/events.h"

namespace foresail {

inline constexpr std::size_t kMostEvents = 100;

// A rule's `scale.events`.
std::vector<Event> ParseEvents(const YamlValue& list);

}  // namespace foresail
