#include "inference/ensemble/predictor.h"

#include <cmath>
#include <numeric>

namespace foresail {
namespace {

// A model's failure must not reach the blend, where even a zero weight would not remove it.
Distribution Sane(Distribution predicted, float last_load) {
  if (!std::isfinite(std::reduce(predicted.loads.begin(), predicted.loads.end())))
    return Distribution::Certain(last_load);
  for (float& load : predicted.loads) load = std::max(load, 0.0F);
  return predicted;
}

}  // namespace

void Predictor::Predict(std::span<const Origin> origins) {
  const std::size_t horizon = set_.settings.horizon;
  const std::size_t models = set_.models.size();
  windows_.Read(origins, set_.reads_whole_windows ? Windows::Extent::kWhole : Windows::Extent::kLoadAndUsualDay);
  by_origin_.resize(origins.size() * models * horizon);
  std::vector<Distribution> predicted(origins.size() * horizon);
  for (std::size_t model = 0; model < models; ++model) {
    set_.models[model]->Predict(windows_, predicted);
    for (std::size_t origin = 0; origin < origins.size(); ++origin) {
      const float last_load = windows_.Load(origin).back();
      for (std::size_t ahead = 0; ahead < horizon; ++ahead) {
        by_origin_[(origin * models + model) * horizon + ahead] = Sane(predicted[origin * horizon + ahead], last_load);
      }
    }
  }
}

}  // namespace foresail
