#pragma once

#include <algorithm>
#include <list>
#include <mutex>

namespace foresail {

// A network's workspace is far larger than a rule's weights, so the rules share a few. Thread-safe.
template <typename Workspace>
class WorkspacePool {
 public:
  // An idle one of that shape, or else one that is made from all the arguments.
  Workspace Take(const auto& shape, const auto&... more) {
    const std::scoped_lock lock(mutex_);
    const auto idle =
        std::find_if(idle_.begin(), idle_.end(), [&](const Workspace& one) { return one.shape() == shape; });
    if (idle == idle_.end()) return Workspace(shape, more...);
    Workspace workspace = std::move(*idle);
    idle_.erase(idle);
    return workspace;
  }

  void Return(Workspace workspace) {
    const std::scoped_lock lock(mutex_);
    idle_.push_front(std::move(workspace));
    if (idle_.size() > kMostIdle) idle_.pop_back();
  }

 private:
  static constexpr std::size_t kMostIdle = 16;

  std::mutex mutex_;
  std::list<Workspace> idle_;  // The most recently used first.
};

}  // namespace foresail
