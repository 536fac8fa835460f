#pragma once

#include <memory>
#include <vector>

#include "inference/models/model.h"
#include "inference/network/mlp.h"

namespace foresail {

// The model `mlp`. It reads an MlpInput, and its outputs are a Mixture for each step ahead.
MlpShape MlpShapeFor(int inputs);

// The pretrained weights, with nothing yet made of the inputs.
std::vector<float> PretrainedMlpFor(int inputs);

// With no `weights`, it uses the pretrained ones, and does not read the inputs.
std::shared_ptr<const Model> MakeMlp(const ForecastSettings& settings,
                                     std::shared_ptr<const std::vector<float>> weights);

}  // namespace foresail
