#pragma once

#include <algorithm>
#include <vector>

namespace foresail {

// There is at least one value, and none is a gap.
inline double Quantile(std::vector<double> values, double share) {
  const auto nth = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), nth, values.end());
  return *nth;
}

}  // namespace foresail
