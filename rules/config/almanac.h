#pragma once

#include "rules/config/yaml.h"
#include "scaling/events.h"

namespace foresail {

// What a rule knows of dates: its own `timezone` and `holidays`, and those and the shared `events` of the files above
// it.
struct Almanac {
  Calendar calendar;
  std::vector<Event> events;
};

// The section's zone replaces the outer one, and its holidays and events are added.
Almanac ParseAlmanac(const YamlValue& section, Almanac outer);

// The section's `timezone`.
std::string ParseZone(const YamlValue& section, const std::string& otherwise);

}  // namespace foresail
