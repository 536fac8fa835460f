#pragma once

#include <string>

namespace foresail {

// How one series' forecasts have fared over about the last day, over all steps ahead.
struct Accuracy {
  double error = 0;        // The median's mean absolute error.
  double naive_error = 0;  // The same for repeating the last value.
  double p90_coverage = 0;
  double p99_coverage = 0;
};

// A model's share of a forecast, as a mean over the steps ahead.
struct ModelShare {
  std::string model;
  double weight = 0;
};

}  // namespace foresail
