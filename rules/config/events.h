#pragma once

#include "rules/config/yaml.h"
#include "scaling/events.h"

namespace foresail {

inline constexpr std::size_t kMostEvents = 100;

// A file's `events`, for its rules to name. Their times are in `zone` unless they give their own.
std::vector<Event> ParseSharedEvents(const YamlValue& list, const std::string& zone);

// A rule's `scale.events`. `max` is the rule's, if that is a number.
std::vector<Event> ParseEvents(const YamlValue& list, const std::string& zone, std::span<const Event> shared,
                               std::optional<double> max);

}  // namespace foresail
