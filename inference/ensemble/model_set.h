#pragma once

#include <memory>
#include <vector>

#include "inference/models/model.h"
#include "inference/training/trained.h"

namespace foresail {

// The models that a rule's forecasts are blended from.
struct ModelSet {
  ForecastSettings settings;
  std::vector<std::shared_ptr<const Model>> models;  // The last gives the spread about the blend's median.
  bool reads_whole_windows = false;
};

// Whether the model has no forecast of its own before the rule has been trained.
bool WaitsForTraining(const ForecastSettings& settings);

// `trained` is null before the first training. For a model that waits, those of `auto` then stand in.
std::shared_ptr<const ModelSet> MakeModelSet(const ForecastSettings& settings,
                                             const std::shared_ptr<const Trained>& trained);

}  // namespace foresail
