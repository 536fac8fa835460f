#pragma once

#include <cstdint>
#include <vector>

#include "inference/settings.h"

namespace foresail {

// What one training of a rule leaves.
struct Trained {
  ForecastSettings settings;
  Timestamp until;                 // The end of the history that it saw.
  std::int64_t steps = 0;          // How many steps its longest series had.
  std::vector<float> ridge;        // Empty unless UsesRidge.
  std::vector<float> transformer;  // Empty unless it was trained.
  int transformer_horizon = 0;     // The steps that it has outputs for, which may be more than the rule needs.
  std::vector<float> mlp;          // Empty unless fine-tuning did better than the pretrained weights.

  ForecastSettings TransformerForm() const {
    return {settings.model, settings.step, transformer_horizon, settings.inputs};
  }
  bool operator==(const Trained&) const = default;
};

}  // namespace foresail
