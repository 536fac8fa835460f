#include "rules/live/backend.h"

#include <spdlog/spdlog.h>

#include <map>

#include "remote_read/prometheus_source.h"
#include "rules/live/scheduler.h"
#include "rules/placement/live_placement.h"
#include "series/error.h"

namespace foresail {

Surroundings RealSurroundings(const std::filesystem::path& storage_path) {
  return {.clock = WallClock,
          .connect = ConnectToPrometheus,
          .store = storage_path.empty() ? nullptr : OpenModelFolder(storage_path),
          .runner = std::make_unique<Scheduler>()};
}

Backend::Backend(std::filesystem::path config_file, Surroundings surroundings, Shard shard)
    : config_file_(std::move(config_file)), shard_(shard), surroundings_(std::move(surroundings)) {
  if (shard.total > 1) spdlog::info("this is shard {} of {}", shard.index, shard.total);
  Apply(LoadConfig(config_file_));
}

void Backend::Reload() {
  const std::scoped_lock reloading(reload_mutex_);
  try {
    Apply(LoadConfig(config_file_));
  } catch (const InputError& error) {
    spdlog::error("the reload failed, and the old rules run on: {}", error.what());
    const std::scoped_lock lock(mutex_);
    reload_.error = error.what();
    ++reload_.failures;
    throw;
  }
}

void Backend::Apply(Config config) {
  if (!source_ || config.prometheus != client_) source_ = surroundings_.connect(config.prometheus);
  // New credentials or timeouts leave the history as it is, but a header may name another tenant.
  const bool same_data = config.prometheus.url == client_.url && config.prometheus.headers == client_.headers;
  client_ = std::move(config.prometheus);

  std::map<std::string_view, std::shared_ptr<LiveRule>> running;
  for (const auto& rule : rules_) running.emplace(rule->config().name, rule);
  std::vector<std::shared_ptr<LiveRule>> rules;
  int unchanged = 0;
  for (RuleConfig& rule : config.rules) {
    if (!shard_.Runs(rule)) continue;
    const auto found = running.find(rule.name);
    const std::shared_ptr<LiveRule> old = found == running.end() ? nullptr : found->second;
    if (old && same_data && old->config() == rule) {
      old->ReplaceSource(source_);
      rules.push_back(old);
      ++unchanged;
    } else {
      auto trained = old && LearnAlike(old->config(), rule) ? old->trained() : nullptr;
      rules.push_back(std::make_shared<LiveRule>(std::move(rule), source_, surroundings_.clock,
                                                 surroundings_.store.get(), goals_, std::move(trained), shard_));
    }
  }
  spdlog::info("loaded {}: rules={} unchanged={}", config_file_.string(), rules.size(), unchanged);
  surroundings_.runner->Run(rules);
  std::vector<std::shared_ptr<LivePlacement>> placements;
  for (auto& placement : config.placements) {
    if (shard_.RunsGroup(placement->group)) placements.push_back(Succeed(std::move(placement), rules));
  }
  surroundings_.runner->Plan(placements);

  const std::scoped_lock lock(mutex_);
  rules_.swap(rules);
  placements_.swap(placements);
  reload_.error.clear();
  reload_.last_success = surroundings_.clock();
}

// A placement that goes on from its group's last, so that a reload moves no traffic.
std::shared_ptr<LivePlacement> Backend::Succeed(std::shared_ptr<const PlacementConfig> config,
                                                std::vector<std::shared_ptr<LiveRule>> rules) const {
  std::erase_if(rules,
                [&](auto& rule) { return !rule->config().feeds_placement || rule->config().group != config->group; });
  const auto old = std::find_if(placements_.begin(), placements_.end(),
                                [&](auto& one) { return one->config().group == config->group; });
  return std::make_shared<LivePlacement>(std::move(config), source_, std::move(rules), surroundings_.clock,
                                         old == placements_.end() ? nullptr : (*old)->snapshot());
}

std::vector<std::shared_ptr<const PlacementSnapshot>> Backend::TakePlacements() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::shared_ptr<const PlacementSnapshot>> snapshots;
  snapshots.reserve(placements_.size());
  for (const auto& one : placements_) snapshots.push_back(WithoutExpired(one->snapshot(), surroundings_.clock()));
  return snapshots;
}

Snapshot Backend::TakeSnapshot() const {
  std::unique_lock lock(mutex_);
  Snapshot snapshot{.now = surroundings_.clock(), .reload = reload_, .shard = shard_};
  const std::vector<std::shared_ptr<LiveRule>> rules = rules_;
  lock.unlock();
  for (const auto& rule : rules) snapshot.rules.push_back(WithoutExpired(rule->snapshot(), snapshot.now));
  snapshot.placements = TakePlacements();
  return snapshot;
}

}  // namespace foresail
