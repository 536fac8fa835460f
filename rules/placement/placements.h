#pragma once

#include <thread>

#include "rules/live/backend.h"
#include "rules/placement/live_placement.h"

namespace foresail {

// The placements of a rule file, each planning on a thread of its own. Thread-safe.
class Placements {
 public:
  Placements(std::function<Timestamp()> clock, Shard shard) : clock_(std::move(clock)), shard_(shard) {}

  // These replace the last, and each is planned as soon as it can start. For one thread at a time.
  void Follow(const RunningRules& running);

  // Never waits for a plan.
  std::vector<std::shared_ptr<const PlacementSnapshot>> TakeSnapshots() const;

 private:
  const std::function<Timestamp()> clock_;
  const Shard shard_;
  mutable std::mutex mutex_;  // Held to change the next, and to read it from another thread.
  std::vector<std::shared_ptr<LivePlacement>> placements_;
  std::vector<std::jthread> planners_;
};

}  // namespace foresail
