#pragma once

#include <span>
#include <vector>

#include "inference/ensemble/model_set.h"

namespace foresail {

// Runs each model of a set on a batch of origins.
class Predictor {
 public:
  // `set` must outlive it.
  explicit Predictor(const ModelSet& set) : set_(set), windows_(set.settings) {}

  // At most kBatchSize.
  void Predict(std::span<const Origin> origins);

  // For one origin of the last batch: [models, horizon].
  std::span<const Distribution> Of(std::size_t origin) const {
    const std::size_t size = set_.models.size() * set_.settings.horizon;
    return std::span(by_origin_).subspan(origin * size, size);
  }

 private:
  const ModelSet& set_;
  Windows windows_;
  std::vector<Distribution> by_origin_;
};

}  // namespace foresail
