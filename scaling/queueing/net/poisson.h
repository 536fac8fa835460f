#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

namespace foresail {

// A Poisson distribution, without the counts that are too unlikely to matter.
struct Poisson {
  std::int64_t first;
  std::vector<double> chances{1};  // From `first` on.

  // Works outwards from the likeliest count, so that nothing overflows.
  explicit Poisson(double mean) : first(static_cast<std::int64_t>(mean)) {
    constexpr double kNegligible = 1e-8;
    for (; first > 0 && chances.back() > kNegligible; --first) {
      chances.push_back(chances.back() * static_cast<double>(first) / mean);
    }
    std::reverse(chances.begin(), chances.end());
    while (chances.back() > kNegligible) chances.push_back(chances.back() * mean / static_cast<double>(end()));
    const double sum = std::accumulate(chances.begin(), chances.end(), 0.0);
    for (double& chance : chances) chance /= sum;
  }

  std::int64_t end() const { return first + std::ssize(chances); }
  double ChanceOf(std::int64_t count) const { return count >= first && count < end() ? chances[count - first] : 0; }
};

}  // namespace foresail
