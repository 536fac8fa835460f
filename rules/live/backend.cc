#include "rules/live/backend.h"

#include <spdlog/spdlog.h>

#include <map>

#include "remote_read/prometheus_source.h"
#include "rules/live/scheduler.h"
#include "series/error.h"

namespace foresail {
namespace {

// New credentials or timeouts leave the history as it is, but a header may name another tenant.
std::string IdentityOf(const ClientConfig& client) {
  std::string identity = client.url;
  for (const auto& [name, value] : client.headers)
    identity += fmt::format("\n{}: {} {}", name, value.value, value.file.string());
  return identity;
}

}  // namespace

Surroundings RealSurroundings(const std::filesystem::path& storage_path) {
  return {.clock = WallClock,
          .connect = ConnectToPrometheus,
          .storage = storage_path.empty() ? nullptr : OpenStorage(storage_path),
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
  const std::string server = IdentityOf(config.prometheus);
  const bool same_data = server == IdentityOf(client_);
  client_ = config.prometheus;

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
      rules.push_back(std::make_shared<LiveRule>(std::move(rule), source_, surroundings_.clock,
                                                 surroundings_.storage.get(), goals_,
                                                 Lineage{server, shard_, old, config.rules.size() > Engine::kFew}));
    }
  }
  spdlog::info("loaded {}: rules={} unchanged={}", config_file_.string(), rules.size(), unchanged);
  surroundings_.runner->Run(rules);
  if (surroundings_.follower) surroundings_.follower({config, rules, source_});

  const std::scoped_lock lock(mutex_);
  rules_.swap(rules);
  reload_.error.clear();
  reload_.last_success = surroundings_.clock();
}

void Backend::Stop() {
  const std::scoped_lock reloading(reload_mutex_);
  surroundings_.runner->Run({});
  for (const auto& rule : rules_) rule->Save();
}

Snapshot Backend::TakeSnapshot() const {
  std::unique_lock lock(mutex_);
  Snapshot snapshot{.now = surroundings_.clock(), .reload = reload_, .shard = shard_};
  const std::vector<std::shared_ptr<LiveRule>> rules = rules_;
  lock.unlock();
  for (const auto& rule : rules) snapshot.rules.push_back(WithoutExpired(rule->snapshot(), snapshot.now));
  return snapshot;
}

}  // namespace foresail
