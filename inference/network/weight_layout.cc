#include "inference/network/weight_layout.h"

#include <cmath>
#include <random>

namespace foresail::nn {

Slice WeightLayout::AddRandom(std::size_t size, std::size_t fan_in) {
  return Add({.size = size, .centre = 0, .bound = 1 / std::sqrt(static_cast<float>(fan_in))});
}

Slice WeightLayout::AddConstant(std::size_t size, float value) {
  return Add({.size = size, .centre = value, .bound = 0});
}

Slice WeightLayout::Add(const Tensor& tensor) {
  const Slice slice{.offset = size_, .size = tensor.size};
  tensors_.push_back(tensor);
  size_ += tensor.size;
  return slice;
}

std::vector<float> WeightLayout::Draw(std::uint64_t seed) const {
  std::mt19937_64 random(seed);  // The standard fixes this engine's output, but not that of its distributions.
  std::vector<float> weights;
  weights.reserve(size_);
  for (const Tensor& tensor : tensors_) {
    for (std::size_t i = 0; i < tensor.size; ++i) {
      const float signed_unit = static_cast<float>(random() >> 40) * 0x1p-23f - 1;
      weights.push_back(tensor.centre + tensor.bound * signed_unit);
    }
  }
  return weights;
}

std::vector<float> WeightLayout::Widen(const WeightLayout& narrow, std::span<const float> weights) const {
  std::vector<float> wide;
  wide.reserve(size_);
  for (std::size_t i = 0; i < tensors_.size(); ++i) {
    const auto tensor = weights.first(narrow.tensors_[i].size);
    weights = weights.subspan(tensor.size());
    wide.insert(wide.end(), tensor.begin(), tensor.end());
    wide.resize(wide.size() - tensor.size() + tensors_[i].size);
  }
  return wide;
}

}  // namespace foresail::nn
