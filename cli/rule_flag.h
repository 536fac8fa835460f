#pragma once

#include <fmt/format.h>

#include "rules/config/config.h"
#include "series/error.h"

namespace foresail {

// The rule that --rule names, or without that the only one. Throws InputError.
inline const RuleConfig& ChooseRule(const Config& config, std::string_view file, std::string_view name) {
  if (config.rules.empty()) throw InputError(fmt::format("{}: it has only placements; add a rule", file));
  std::vector<std::string_view> names;
  for (const RuleConfig& rule : config.rules) {
    if (rule.name == name || (name.empty() && config.rules.size() == 1)) return rule;
    names.emplace_back(rule.name);
  }
  throw InputError(fmt::format("{}: --rule must name one of its rules: {}", file, fmt::join(names, ", ")));
}

}  // namespace foresail
