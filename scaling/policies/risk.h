#pragma once

#include <array>

#include "series/forecast.h"

namespace foresail {

// For each level that replicas could be ready for, how much load is expected to come above it. All of such a load is
// taken to be late.
class Risk {
 public:
  static constexpr std::size_t kLevels = 40;

  // Past its last quantile, `peak` is taken to thin out exponentially, up to `highest`.
  Risk(const Distribution& peak, double highest);

  // The level, from the median up, at which it plus `price` times the late load is least.
  double CheapestLevel(double price) const;

 private:
  std::array<double, kLevels> levels_{};  // Each is passed less often than the one before, by the same factor.
  std::array<double, kLevels> late_{};
};

}  // namespace foresail
