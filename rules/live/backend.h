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

class ModelStore;
class SeriesSource;

// All that a backend touches outside itself, but for its rule file.
struct Surroundings {
  std::function<Timestamp()> clock;
  std::function<std::shared_ptr<SeriesSource>(const ClientConfig&)> connect;
  std::shared_ptr<ModelStore> store;  // Without one, models live only in memory.
  std::unique_ptr<Runner> runner;
};

// The wall clock, Prometheus, the folder if there is one, and threads. Throws InputError.
Surroundings RealSurroundings(const std::filesystem::path& storage_path);

// The rules of a rule file, running. Thread-safe.
class Backend {
 public:
  // Starts them. Throws InputError.
  Backend(std::filesystem::path config_file, Surroundings surroundings, Shard shard = {});

  // Swaps in the file as it is now. Unchanged rules run on, and changed ones keep the models that still suit them.
  // Throws InputError, leaving all as it was.
  void Reload();

  // Never waits for a read, a training or a reload.
  Snapshot TakeSnapshot() const;
  std::vector<std::shared_ptr<const PlacementSnapshot>> TakePlacements() const;  // Only that part of it.

 private:
  void Apply(Config config);
  std::shared_ptr<LivePlacement> Succeed(std::shared_ptr<const PlacementConfig> config,
                                         std::vector<std::shared_ptr<LiveRule>> rules) const;

  const std::filesystem::path config_file_;
  const Shard shard_;
  GoalBoard goals_;

  std::mutex reload_mutex_;  // Guards the next two, and is held to change the rules.
  ClientConfig client_;
  std::shared_ptr<SeriesSource> source_;

  mutable std::mutex mutex_;  // Guards the next three.
  std::vector<std::shared_ptr<LiveRule>> rules_;
  std::vector<std::shared_ptr<LivePlacement>> placements_;
  ReloadStatus reload_;

  const Surroundings surroundings_;  // Last, so that the runner stops before anything that its rules use is gone.
};

}  // namespace foresail
