#pragma once

#include <limits>
#include <vector>

#include "series/labels.h"

namespace foresail {

// Stands for a value that we do not know. It is never read as zero.
inline constexpr float kGap = std::numeric_limits<float>::quiet_NaN();

// One value for each instant of a TimeGrid, with kGap where there is none.
struct GridSeries {
  Labels labels;
  std::vector<double> values;
  std::vector<float> terms;  // How many series each value adds up. Empty unless they were counted.
};

}  // namespace foresail
