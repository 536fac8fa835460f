#include "rules/live/shard.h"

#include <map>

#include "series/hash.h"

namespace foresail {
namespace {

// Lamping and Veach's jump hash: a further shard takes its share from the others, and nothing else moves.
int ShardOf(std::string_view key, int total) {
  std::uint64_t state = StableHash(key);
  int shard = 0;
  for (double next = 0; next < total;) {
    shard = static_cast<int>(next);
    state = state * 2862933555777941757 + 1;
    next = (shard + 1) * 0x1p31 / static_cast<double>((state >> 33) + 1);
  }
  return shard;
}

bool StaysWithGroup(const RuleConfig& rule) { return !rule.goal_sharers.empty() || rule.feeds_placement; }

}  // namespace

bool Shard::RunsGroup(std::string_view group) const { return ShardOf(group, total) == index; }

bool Shard::Runs(const RuleConfig& rule) const { return !StaysWithGroup(rule) || RunsGroup(rule.group); }

bool Shard::Owns(const RuleConfig& rule, const Labels& series) const {
  return total == 1 || StaysWithGroup(rule) || ShardOf(rule.name + series.ToString(), total) == index;
}

Unwanted Shard::OthersAmong(const RuleConfig& rule, std::span<const GridSeries> series) const {
  struct Holders {
    std::size_t count = 0;
    bool any_ours = false;
  };
  std::map<std::string_view, std::map<std::string_view, Holders>> by_label;
  for (const GridSeries& one : series) {
    const bool ours = Owns(rule, one.labels);
    for (const auto& [name, value] : one.labels) {
      Holders& holders = by_label[name][value];
      ++holders.count;
      holders.any_ours = holders.any_ours || ours;
    }
  }
  Unwanted best;
  std::size_t most_covered = 0;
  for (const auto& [name, values] : by_label) {
    Unwanted candidate{std::string(name)};
    std::size_t covered = 0;
    for (const auto& [value, holders] : values) {
      if (holders.any_ours) continue;
      candidate.values.emplace_back(value);
      covered += holders.count;
    }
    if (covered <= most_covered) continue;
    most_covered = covered;
    best = std::move(candidate);
  }
  return best;
}

}  // namespace foresail
