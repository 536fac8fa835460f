#include "scaling/policies/hybrid.h"

#include <algorithm>

namespace foresail {

double HybridPlan(const Observation& seen) {
  constexpr Duration kOutlook = std::chrono::minutes(5);
  return seen.forecast->Mean(Bound::kP50, seen.now, seen.now + kOutlook - Duration{1});
}

int HybridBurstReplicas(double load, const Previous& previous) {
  const int grown = ReplicasFor(std::max(1, previous.replicas) * load, previous.load);
  return std::min(grown, 2 * std::max(1, previous.doubling_base));
}

int DoublingBase::Pass(Timestamp now, int running) {
  constexpr Duration kPeriod = std::chrono::seconds(30);
  std::erase_if(counts_, [&](const auto& count) { return count.first <= now - kPeriod; });
  counts_.emplace_back(now, running);
  for (const auto& [time, replicas] : counts_) running = std::min(running, replicas);
  return running;
}

}  // namespace foresail
