#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace foresail::nn {

// Where one tensor lies in the flat vector of weights, and in that of their gradients.
struct Slice {
  std::size_t offset = 0;
  std::size_t size = 0;

  template <class T>
  std::span<T> Of(std::span<T> all) const {
    return all.subspan(offset, size);
  }

  // The same, set to zero, for a gradient that is gathered in parts.
  std::span<float> Cleared(std::span<float> all) const {
    std::ranges::fill(Of(all), 0.0f);
    return Of(all);
  }
};

// Hands out the slices of the flat vector. Layers ask as they are constructed, so the order of their members is the
// order of the weights in every saved model.
class WeightLayout {
 public:
  // Starts uniform within 1 / sqrt(fan_in) of zero, as PyTorch's linear maps and convolutions do.
  Slice AddRandom(std::size_t size, std::size_t fan_in);
  Slice AddConstant(std::size_t size, float value);

  std::size_t size() const { return size_; }

  // Initial weights, the same on every platform.
  std::vector<float> Draw(std::uint64_t seed) const;

  // Takes over the weights of a layout whose tensors are the same or shorter. The rest of each is 0.
  std::vector<float> Widen(const WeightLayout& narrow, std::span<const float> weights) const;

 private:
  struct Tensor {
    std::size_t size;
    float centre;
    float bound;
  };

  Slice Add(const Tensor& tensor);

  std::vector<Tensor> tensors_;
  std::size_t size_ = 0;
};

}  // namespace foresail::nn
