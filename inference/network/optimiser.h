#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <vector>

namespace foresail {

// The defaults are PyTorch's. With no weight decay, this is Adam.
struct AdamWSettings {
  float weight_decay = 0.01f;
  float max_gradient_norm = std::numeric_limits<float>::infinity();  // A longer gradient is scaled down to this.
  float beta1 = 0.9f;
  float beta2 = 0.999f;
  float epsilon = 1e-8f;
};

// Adam with decoupled weight decay (Loshchilov and Hutter, 2019): PyTorch's clip_grad_norm_ and then its AdamW.
class AdamW {
 public:
  explicit AdamW(std::size_t weight_count, const AdamWSettings& settings = {});

  void Step(std::span<float> weights, std::span<const float> gradients, float rate);

  void Persist(auto& archive) { archive(steps_, mean_, mean_square_); }

 private:
  AdamWSettings settings_;
  int steps_ = 0;
  std::vector<float> mean_;  // Of each weight's recent gradients.
  std::vector<float> mean_square_;
};

// The learning rate for `step` in [0, steps), as PyTorch's OneCycleLR sets it: along a cosine from peak / 25 up to
// `peak` over the first 30%, and along another down to peak / 250,000.
float OneCycleRate(int step, int steps, float peak);

}  // namespace foresail
