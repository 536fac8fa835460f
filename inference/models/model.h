#pragma once

#include <span>
#include <string_view>

#include "inference/features/window.h"
#include "series/forecast.h"

namespace foresail {

// The most origins that a model is asked for at once.
inline constexpr int kBatchSize = 64;

// A way of forecasting. It never changes, so threads may share it without a lock.
class Model {
 public:
  virtual ~Model() = default;

  virtual std::string_view name() const = 0;

  // Whether it gives more than a median. If not, every quantile repeats that.
  virtual bool has_bounds() const { return false; }

  // Fills `out`, [origins, horizon], in units of load.
  virtual void Predict(const Windows& windows, std::span<Distribution> out) const = 0;
};

}  // namespace foresail
