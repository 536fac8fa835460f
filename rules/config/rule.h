#pragma once

#include "rules/config/almanac.h"
#include "rules/config/config.h"
#include "rules/config/yaml.h"

namespace foresail {

// What a group sets for its rules.
struct GroupSettings {
  std::string name;
  Duration interval;
  std::optional<double> latency;
  Almanac almanac;  // That of its file.
};

// One item of a group's `rules`.
RuleConfig ParseRule(const YamlValue& item, const GroupSettings& group);

}  // namespace foresail
