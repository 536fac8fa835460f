#pragma once

#include "inference/network/buffer.h"
#include "inference/network/dropout.h"
#include "inference/network/ops/affine.h"
#include "inference/network/weight_layout.h"

namespace foresail::nn {

// y = x W + bias, from [rows, inputs] to [rows, outputs]. W is [inputs, outputs], the transpose of PyTorch's, which
// oneDNN multiplies faster when the rows are few.
class Linear {
 public:
  Linear(WeightLayout& layout, std::size_t inputs, std::size_t outputs);

  MutableView Forward(View weights, View x);
  // Leaves the bias to a caller that passes over y anyway. Backward is the same after either.
  MutableView ForwardWithoutBias(View weights, View x);
  View Bias(View weights) const { return bias_.Of(weights); }
  // residual + drop(y), which ends a residual block.
  MutableView ForwardOnto(View weights, View x, Dropout dropout, View residual);

  MutableView Backward(View weights, View dy, MutableView d_weights);
  // For an x that has other uses too: adds its gradient to dx.
  void Backward(View weights, View dy, MutableView d_weights, MutableView dx) const;
  // For an x that nothing learns from.
  void SetWeightGradients(View dy, MutableView d_weights) const;

 private:
  MutableView Apply(View weights, View x, View bias);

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
