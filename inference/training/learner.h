#pragma once

#include <memory>
#include <span>
#include <vector>

#include "inference/features/variates.h"
#include "series/random.h"

namespace foresail {

// A network and its way of reading a series, as pretraining and fine-tuning see them.
class Learner {
 public:
  virtual ~Learner() = default;

  virtual std::vector<float> RandomWeights(std::uint64_t seed) const = 0;

  // The mean loss of forecasts from the origins, over the steps of the horizon or a random few of them. Unless
  // `d_weights` is empty, it is overwritten with the gradient.
  virtual float Loss(const ForecastSettings& settings, std::span<const Origin> origins, std::span<const float> weights,
                     Random& random, std::span<float> d_weights) = 0;
};

std::unique_ptr<Learner> MakeMlpLearner(int inputs);

// `form` fixes the network's shape. Its horizon may differ from that of the loss.
std::unique_ptr<Learner> MakeTransformerLearner(const ForecastSettings& form);

}  // namespace foresail
