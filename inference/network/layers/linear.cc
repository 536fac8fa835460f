#include "inference/network/layers/linear.h"

#include "inference/network/ops/dropout.h"
#include "inference/network/ops/matmul.h"
#include "inference/network/ops/sums.h"

namespace foresail::nn {

Linear::Linear(WeightLayout& layout, std::size_t inputs, std::size_t outputs)
    : inputs_(inputs),
      outputs_(outputs),
      matrix_(layout.AddRandom(inputs * outputs, inputs)),
      bias_(layout.AddRandom(outputs, inputs)),
      affine_(inputs, outputs) {}

MutableView Linear::Forward(View weights, View x) { return Apply(weights, x, Bias(weights)); }

MutableView Linear::ForwardWithoutBias(View weights, View x) { return Apply(weights, x, {}); }

MutableView Linear::ForwardOnto(View weights, View x, Dropout dropout, View residual) {
  if (dropout.rate == 0) {
    const MutableView y = ForwardWithoutBias(weights, x);
    AddWithBias(residual, Bias(weights), y);
    return y;
  }
  const MutableView y = Forward(weights, x);
  Drop(dropout, y);
  Add(residual, y);
  return y;
}

MutableView Linear::Apply(View weights, View x, View bias) {
  x_ = x;
  const MutableView y = y_.Resize(x.size() / inputs_ * outputs_);
  affine_.Apply(x, matrix_.Of(weights), bias, y);
  return y;
}

MutableView Linear::Backward(View weights, View dy, MutableView d_weights) {
  SetWeightGradients(dy, d_weights);
  const MutableView dx = dx_.Resize(x_.size());
  SetProduct({dy, outputs_}, Matrix{matrix_.Of(weights), outputs_}.Transposed(), dx);
  return dx;
}

void Linear::Backward(View weights, View dy, MutableView d_weights, MutableView dx) const {
  SetWeightGradients(dy, d_weights);
  AddProduct({dy, outputs_}, Matrix{matrix_.Of(weights), outputs_}.Transposed(), dx);
}

void Linear::SetWeightGradients(View dy, MutableView d_weights) const {
  SetProduct(Matrix{x_, inputs_}.Transposed(), {dy, outputs_}, matrix_.Of(d_weights));
  AddRows(dy, bias_.Cleared(d_weights));
}

}  // namespace foresail::nn
