#pragma once

#include <algorithm>
#include <numbers>

#include "series/time.h"

namespace foresail {

// A plain mean at first, and an exponentially weighted one once it has seen `memory` values.
struct FadingMean {
  float value = 0;
  float count = 0;

  void Add(float sample, float memory) {
    count = std::min(count + 1, memory);
    value += (sample - value) * (1 / count);  // The division need not wait for the last value.
  }

  void Persist(auto& archive) { archive(value, count); }
};

// The memory that halves a value's weight after `half_life`, when one comes each step. Long steps would leave too
// few values to judge by, so it is at least `least`.
constexpr float MemoryOf(Duration half_life, Duration step, float least) {
  return std::max(least, static_cast<float>(Seconds(half_life) / Seconds(step) / std::numbers::ln2));
}

}  // namespace foresail
