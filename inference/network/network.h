#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "inference/network/dropout.h"
#include "inference/network/shape.h"

namespace foresail {

// These two, and Network's constructor, throw InputError for an impossible shape.
std::size_t WeightCount(const NetworkShape& shape);
std::vector<float> InitialWeights(const NetworkShape& shape, std::uint64_t seed);

// The weights of `narrow`, for the same shape with more variates.
std::vector<float> WidenWeights(const NetworkShape& narrow, std::span<const float> weights, const NetworkShape& wide);

// The WTT-iTransformer of Chen, Ye and Cao (2025): wavelet convolution, multi-scale TCN, inverted embedding, encoder
// and head.
//
// A Network is a workspace. It holds no weights, so one serves every model of its shape, for one thread at a time, and
// it computes on that thread alone. It grows to fit the largest batch that it has seen. After that only oneDNN
// allocates: a few kernels for each layer, and scratch that it frees within each product. A span of the wrong size
// throws std::invalid_argument.
class Network {
 public:
  Network(const NetworkShape& shape, int max_batch);
  Network(Network&& other) noexcept;
  Network& operator=(Network&& other) noexcept;
  ~Network();

  // Maps [batch, variates, lookback] to [batch, targets, outputs], which is valid until the next Predict or Forward.
  // A sample's output does not depend on the other samples, though their number may change how it is rounded.
  std::span<const float> Predict(std::span<const float> weights, std::span<const float> input);

  // The same for training. It keeps what Backward needs, a copy of `input` included.
  std::span<const float> Forward(std::span<const float> weights, std::span<const float> input, Dropout dropout);

  // Overwrites `d_weights` with the gradient at the last Forward, which had these weights and no Predict after it.
  void Backward(std::span<const float> weights, std::span<const float> d_output, std::span<float> d_weights);

  const NetworkShape& shape() const;
  int max_batch() const;

 private:
  struct Workspace;
  std::unique_ptr<Workspace> workspace_;
};

}  // namespace foresail
