#pragma once

#include <memory>
#include <vector>

namespace foresail {

class LivePlacement;
class LiveRule;

// Whatever tells rules when to evaluate, catch up and train, and placements when to plan.
class Runner {
 public:
  // Cancels all work in progress.
  virtual ~Runner() = default;

  // A new rule is evaluated at once, one that was there keeps its rhythm, and the work of any other is cancelled.
  virtual void Run(const std::vector<std::shared_ptr<LiveRule>>& rules) = 0;

  // These replace the last, and each is evaluated as soon as it can start.
  virtual void Plan(const std::vector<std::shared_ptr<LivePlacement>>& placements) = 0;
};

}  // namespace foresail
