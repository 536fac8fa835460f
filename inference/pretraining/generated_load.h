#pragma once

#include <vector>

#include "inference/pretraining/dice.h"
#include "series/time.h"

namespace foresail::pretraining {

// The load of a service that never existed, for days or weeks. No value is negative; some may be gaps.
struct GeneratedLoad {
  Duration step;
  StepIndex first = 0;
  std::vector<float> values;
};

GeneratedLoad GenerateLoad(Dice& dice);

}  // namespace foresail::pretraining
