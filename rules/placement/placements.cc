#include "rules/placement/placements.h"

#include <condition_variable>

#include "rules/live/live_rule.h"

namespace foresail {
namespace {

using std::chrono::steady_clock;

constexpr Duration kStartPoll = std::chrono::milliseconds(50);

void KeepPlanning(const std::stop_token& stop, const std::shared_ptr<LivePlacement>& placement) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any idle;
  while (!stop.stop_requested()) {
    const bool can_start = placement->CanStart();
    const auto next = steady_clock::now() + (can_start ? placement->config().interval : kStartPoll);
    if (can_start) placement->Evaluate(stop);
    idle.wait_until(lock, stop, next, [] { return false; });
  }
}

}  // namespace

void Placements::Follow(const RunningRules& running) {
  planners_.clear();
  std::vector<std::shared_ptr<LivePlacement>> next;
  for (const auto& config : running.config.placements) {
    if (!shard_.RunsGroup(config->group)) continue;
    auto rules = running.rules;
    std::erase_if(rules,
                  [&](auto& rule) { return !rule->config().feeds_placement || rule->config().group != config->group; });
    // It goes on from its group's last plan, so that a reload moves no traffic.
    const auto old = std::find_if(placements_.begin(), placements_.end(),
                                  [&](auto& one) { return one->config().group == config->group; });
    next.push_back(std::make_shared<LivePlacement>(config, running.source, std::move(rules), clock_,
                                                   old == placements_.end() ? nullptr : (*old)->snapshot()));
    planners_.emplace_back(KeepPlanning, next.back());
  }
  const std::scoped_lock lock(mutex_);
  placements_.swap(next);
}

std::vector<std::shared_ptr<const PlacementSnapshot>> Placements::TakeSnapshots() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::shared_ptr<const PlacementSnapshot>> snapshots;
  snapshots.reserve(placements_.size());
  for (const auto& one : placements_) snapshots.push_back(WithoutExpired(one->snapshot(), clock_()));
  return snapshots;
}

}  // namespace foresail
