#pragma once

#include <memory>
#include <vector>

namespace foresail {

class LiveRule;

// Whatever tells rules when to evaluate, catch up, train and save.
class Runner {
 public:
  // Cancels all work in progress.
  virtual ~Runner() = default;

  // A new rule is evaluated at once, one that was there keeps its rhythm, and the work of any other is cancelled.
  virtual void Run(const std::vector<std::shared_ptr<LiveRule>>& rules) = 0;
};

}  // namespace foresail
