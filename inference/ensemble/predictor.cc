#include "inference/ensemble/predictor.h"

#include <cmath>

namespace foresail {
namespace {

// A model's failure must not reach the blend, where even a zero weight would not remove it.
Band Sane(const Band& band, float last_load) {
  if (!std::isfinite(band.p50 + band.p90 + band.p99)) return {last_load, last_load, last_load};
  return {std::max(band.p50, 0.0F), std::max(band.p90, 0.0F), std::max(band.p99, 0.0F)};
}

}  // namespace

void Predictor::Predict(std::span<const Origin> origins) {
  const std::size_t horizon = set_.settings.horizon;
  const std::size_t models = set_.models.size();
  windows_.Read(origins, set_.trained ? Windows::Extent::kWhole : Windows::Extent::kLoadAndUsualDay);
  by_origin_.resize(origins.size() * models * horizon);
  std::vector<Band> predicted(origins.size() * horizon);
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
