#pragma once

#include <memory>
#include <vector>

#include "inference/models/model.h"
#include "inference/network/shape.h"
#include "inference/settings.h"

namespace foresail {

// The network as a model of load: `wtt`, or `itransformer` without the wavelet and the TCN. It reads a window, and its
// output is [quantiles, horizon].
NetworkShape ShapeFor(const ForecastSettings& settings);

// Whether the pretrained weights serve these settings.
bool HasPretrainedWtt(const ForecastSettings& settings);

// The settings that a rule's network is shaped for: where it is pretrained, they have that horizon.
ForecastSettings TransformerForm(ForecastSettings settings);

// The pretrained weights, with nothing yet made of the inputs.
std::vector<float> PretrainedWttFor(const ForecastSettings& form);

// The weights are for `form`, whose horizon may be longer than the rule's.
std::shared_ptr<const Model> MakeTransformer(const ForecastSettings& form, std::vector<float> weights);

}  // namespace foresail
