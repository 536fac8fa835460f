#pragma once

#include <span>
#include <vector>

#include "inference/features/window.h"

namespace foresail {

// The origins that a rule's models learn from, in order of time. Every third block of the last days is held out to
// validate on, so that the newest behaviour is both learnt and tested. No step in those is the truth of a training
// origin.
struct Examples {
  std::vector<Origin> training;
  std::vector<Origin> validation;

  // The training origin for a draw from [0, 1). Recent ones come up more often.
  Origin Draw(double draw) const;
};

Examples SplitExamples(const ForecastSettings& settings, std::span<const Variates> series);

// At most `count` of the origins, evenly spread.
std::vector<Origin> Thin(std::span<const Origin> origins, std::size_t count);

}  // namespace foresail
