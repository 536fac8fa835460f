#include "scaling/queueing/quiet_periods.h"

#include <algorithm>
#include <cmath>

namespace foresail {

std::optional<double> EstimateServiceTime(std::vector<LatencySample> samples) {
  constexpr std::size_t kQuietShare = 5;
  const auto positive = [](double value) { return value > 0 && std::isfinite(value); };
  std::erase_if(samples, [&](const LatencySample& sample) {
    return !positive(sample.load) || !positive(sample.mean_latency) || !positive(sample.ready);
  });
  if (samples.size() < kQuietShare) return std::nullopt;
  std::stable_sort(samples.begin(), samples.end(),
                   [](const auto& a, const auto& b) { return a.load / a.ready < b.load / b.ready; });
  samples.resize(samples.size() / kQuietShare);
  double requests = 0;
  double seconds = 0;
  for (const LatencySample& sample : samples) {
    requests += sample.load;
    seconds += sample.load * sample.mean_latency;
  }
  return seconds / requests;
}

}  // namespace foresail
