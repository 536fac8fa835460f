#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "rules/live/live_rule.h"
#include "rules/live/runner.h"

namespace foresail {

// Gives rules their threads. Only a few evaluations, and fewer pieces of catching up, are begun at a time; but work
// that hangs stops counting, so that it holds up no other rule. Training has threads of its own, at the lowest
// priority, and checkpoints have one. Thread-safe.
class Scheduler final : public Runner {
 public:
  Scheduler();
  ~Scheduler() override;

  void Run(const std::vector<std::shared_ptr<LiveRule>>& rules) override;

 private:
  using Time = std::chrono::steady_clock::time_point;
  struct Entry;
  struct Lane;
  struct Turn;

  void Work(const std::stop_token& stop);
  void Perform(const Turn& turn, std::unique_lock<std::mutex>& lock);
  void Train(const std::stop_token& stop);
  void Poll(const std::stop_token& stop, bool (LiveRule::*work_if_due)(const std::stop_token&));
  Turn NextTurn(Lane Entry::*lane, std::size_t most_at_once, Time now) const;
  void NoteChange();

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::uint64_t changes_ = 0;
  std::vector<std::shared_ptr<Entry>> entries_;
  int idle_workers_ = 0;
  std::vector<std::jthread> threads_;
};

}  // namespace foresail
