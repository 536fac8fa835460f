#pragma once

#include <memory>
#include <vector>

#include "inference/models/model.h"
#include "inference/training/trained.h"

namespace foresail {

// The models that a rule's forecasts are blended from.
struct ModelSet {
  ForecastSettings settings;
  std::vector<std::shared_ptr<const Model>> models;
  bool trained = false;
};

// Until a model that needs training has had it (`trained` is null), the simple ones stand in.
std::shared_ptr<const ModelSet> MakeModelSet(const ForecastSettings& settings, const Trained* trained);

}  // namespace foresail
