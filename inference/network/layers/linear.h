#pragma once

#include "inference/network/buffer.h"
#include "inference/network/ops/affine.h"
#include "inference/network/weight_layout.h"

namespace foresail::nn {

// y = x W + bias, from [rows, inputs] to [rows, outputs]. W is [inputs, outputs], the transpose of PyTorch's, which
// oneDNN multiplies faster when the rows are few.
class Linear {
 public:
  Linear(WeightLayout& layout, std::size_t inputs, std::size_t outputs);

  MutableView Forward(View weights, View x);
  MutableView Backward(View weights, View dy, MutableView d_weights);
  // For an x that has other uses too: adds its gradient to dx.
  void Backward(View weights, View dy, MutableView d_weights, MutableView dx) const;
  // For an x that nothing learns from.
  void AddWeightGradients(View dy, MutableView d_weights) const;

 private:
  std::size_t inputs_;
  std::size_t outputs_;
  Slice matrix_;
  Slice bias_;
  Affine affine_;
  View x_;
  Buffer y_;
  Buffer dx_;
};

}  // namespace foresail::nn
