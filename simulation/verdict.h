#pragma once

#include <string>

#include "simulation/backtest.h"

namespace foresail {

struct Verdict {
  std::string_view word;  // "constant", "predictable", "partly predictable" or "not predictable".
  std::string sentence;
};

// Mean absolute errors, in units of load.
struct Errors {
  double forecast = 0;
  double naive = 0;
  double smoothing = 0;  // The baseline.
};

Errors MeanErrors(std::span<const SeriesResult> series);

// Of some or all of a backtest's series.
Verdict Judge(const Backtest& backtest, std::span<const SeriesResult> series);

// What a reader should know beside the verdict: bounds that did not hold, a model that was never trained.
std::vector<std::string> Caveats(const Backtest& backtest);

}  // namespace foresail
