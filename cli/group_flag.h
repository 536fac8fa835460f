#pragma once

#include <fmt/format.h>

#include "cli/command_line.h"
#include "rules/config/config.h"
#include "rules/config/placement.h"
#include "series/error.h"

namespace foresail {

inline Flag GroupFlag(std::string* name) {
  return {"--group", "NAME", name, "Whose placement, if several groups have one"};
}

// The placement of the group that --group names, or without that the only one. Throws InputError.
inline const PlacementConfig& ChoosePlacement(const Config& config, std::string_view file, std::string_view group) {
  std::vector<std::string_view> groups;
  for (const auto& one : config.placements) {
    if (one->group == group || (group.empty() && config.placements.size() == 1)) return *one;
    groups.emplace_back(one->group);
  }
  if (groups.empty())
    throw InputError(fmt::format("{}: no group has a `placement`; add one, as in docs/research/placement.md", file));
  throw InputError(fmt::format("{}: --group must name one that has a placement: {}", file, fmt::join(groups, ", ")));
}

}  // namespace foresail
