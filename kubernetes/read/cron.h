#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "scaling/events.h"

namespace foresail {

// The spells from each time of `start` to the next time of `end`, both in cron's five fields. Nothing if they do not
// repeat every week. Throws InputError if either is malformed.
std::optional<std::vector<Event>> WeeklySpells(std::string_view start, std::string_view end, const std::string& zone);

}  // namespace foresail
