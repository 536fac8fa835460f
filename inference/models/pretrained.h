#pragma once

#include <span>

namespace foresail {

// The weights that scripts/pretrain made, which are built into the program. Both are for a rule without inputs.
std::span<const float> PretrainedMlp();
std::span<const float> PretrainedWtt();

// The steps ahead that the pretrained WTT-iTransformer has outputs for.
inline constexpr int kPretrainedWttHorizon = 16;

}  // namespace foresail
