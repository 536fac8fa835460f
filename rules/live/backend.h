#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>

#include "rules/live/goal_board.h"
#include "rules/live/runner.h"
#include "rules/live/shard.h"
#include "rules/live/snapshot.h"

namespace foresail {

class Storage;
class SeriesSource;

// What a rule file has become, at the start or by a reload. The config's rules have been moved into `rules`.
struct RunningRules {
  const Config& config;
  const std::vector<std::shared_ptr<LiveRule>>& rules;
  const std::shared_ptr<SeriesSource>& source;
};

// All that a backend touches outside itself, but for its rule file.
struct Surroundings {
  std::function<Timestamp()> clock;
  std::function<std::shared_ptr<SeriesSource>(const ClientConfig&)> connect;
  std::shared_ptr<Storage> storage;  // Without one, nothing outlives the process.
  std::unique_ptr<Runner> runner;
  std::function<void(const RunningRules&)> follower;  // May be empty.
};

// The wall clock, Prometheus, the folder if there is one, and threads. Throws InputError.
Surroundings RealSurroundings(const std::filesystem::path& storage_path);

// The rules of a rule file, running. Thread-safe.
class Backend {
 public:
  // Starts them. Throws InputError.
  Backend(std::filesystem::path config_file, Surroundings surroundings, Shard shard = {});

  // Swaps in the file as it is now. Unchanged rules run on, and changed ones keep what still suits them.
  // Throws InputError, leaving all as it was.
  void Reload();

  // Never waits for a read, a training or a reload.
  Snapshot TakeSnapshot() const;

  // Cancels all work, and saves each rule's checkpoint.
  void Stop();

 private:
  void Apply(Config config);

  const std::filesystem::path config_file_;
  const Shard shard_;
  GoalBoard goals_;

  std::mutex reload_mutex_;  // Guards the next two, and is held to change the rules.
  ClientConfig client_;
  std::shared_ptr<SeriesSource> source_;

  mutable std::mutex mutex_;  // Guards the next two.
  std::vector<std::shared_ptr<LiveRule>> rules_;
  ReloadStatus reload_;

  const Surroundings surroundings_;  // Last, so that the runner stops before anything that its rules use is gone.
};

}  // namespace foresail
