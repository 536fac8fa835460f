#pragma once

#include <algorithm>
#include <optional>

#include "scaling/policy.h"
#include "scaling/queueing/sizing.h"

namespace foresail {

// The `twin` policy, as its paper has it: it plans for the next evaluation's load by Holt's linear trend, and searches
// for the count that meets the goal.

inline int TwinReplicas(double load, const Slo& slo, const Workload& workload) {
  return SearchReplicas(load, slo, workload.min, workload.max);
}

class HoltTrend {
 public:
  // Takes this evaluation's load, and returns the next one's.
  double Project(double load) {
    const double expected = level_ ? *level_ + trend_ : load;
    level_ = expected + kLevelGain * (load - expected);
    trend_ += kLevelGain * kTrendGain * (load - expected);
    return std::max(0.0, *level_ + trend_);
  }

  void Persist(auto& archive) { archive(level_, trend_); }

 private:
  static constexpr double kLevelGain = 0.8;
  static constexpr double kTrendGain = 0.2;

  std::optional<double> level_;
  double trend_ = 0;
};

}  // namespace foresail
