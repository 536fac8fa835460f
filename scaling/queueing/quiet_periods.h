#pragma once

#include <optional>
#include <vector>

namespace foresail {

// One moment of a deployment's past. An unknown value is NaN.
struct LatencySample {
  double load = 0;
  double mean_latency = 0;
  double ready = 1;
};

// The mean latency in the fifth of the samples where each pod had least to do. What queueing remains there makes it
// too high, which errs towards more pods. Absent if too few samples have traffic.
std::optional<double> EstimateServiceTime(std::vector<LatencySample> samples);

}  // namespace foresail
