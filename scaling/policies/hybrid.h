#pragma once

#include <vector>

#include "scaling/proposal.h"

namespace foresail {

// The `hybrid` policy, as its paper has it: the mean forecast of the next five minutes, and on a burst a count that
// grows as the load grew.

// There must be a forecast.
double HybridPlan(const Observation& seen);

int HybridBurstReplicas(double load, const Previous& previous);

// A burst at most doubles the fewest replicas that ran in the last half minute.
class DoublingBase {
 public:
  int Pass(Timestamp now, int running);

  void Persist(auto& archive) { archive(counts_); }

 private:
  std::vector<std::pair<Timestamp, int>> counts_;
};

}  // namespace foresail
