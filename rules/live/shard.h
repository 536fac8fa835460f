#pragma once

#include <span>

#include "remote_read/source.h"
#include "rules/config/config.h"

namespace foresail {

// One of several processes that split the same rules between them, and never talk to one another.
struct Shard {
  static constexpr int kMost = 10'000;

  int index = 0;
  int total = 1;

  bool RunsGroup(std::string_view group) const;

  // A rule that shares its group's goal, or feeds its placement, runs whole on the group's shard. Any other runs on
  // all, for their own series.
  bool Runs(const RuleConfig& rule) const;
  bool Owns(const RuleConfig& rule, const Labels& series) const;

  // The values of one label that only other shards' series have, for the label that covers the most of them.
  Unwanted OthersAmong(const RuleConfig& rule, std::span<const GridSeries> series) const;
};

}  // namespace foresail
