#include "inference/network/layers/self_attention.h"

#include "inference/network/ops/dropout.h"
#include "inference/network/ops/sums.h"

namespace foresail::nn {

SelfAttention::SelfAttention(WeightLayout& layout, const AttentionShape& shape)
    : sample_size_(shape.keys * shape.width()),
      askers_size_(shape.queries * shape.width()),
      query_(layout, shape.width(), shape.width()),
      key_(layout, shape.width(), shape.width()),
      value_(layout, shape.width(), shape.width()),
      output_(layout, shape.width(), shape.width()),
      attention_(shape) {}

View SelfAttention::Forward(View weights, View x, Dropout dropout) {
  dropout_ = dropout;
  const View askers = Askers(x);
  // The keys' bias moves all the scores of a query alike, which the softmax undoes.
  const View keys = key_.ForwardWithoutBias(weights, x);
  attention_.Forward({query_.Forward(weights, askers), keys, value_.Forward(weights, x)},
                     attended_.Resize(askers.size()));
  return output_.ForwardOnto(weights, attended_.view(), dropout_, askers);
}

View SelfAttention::Backward(View weights, View dy, MutableView d_weights) {
  const View d_output = Dropped(dropout_, dy, d_output_);
  const std::size_t x_size = dy.size() / askers_size_ * sample_size_;
  const AttentionInputs<MutableView> d{d_inputs_.queries.Resize(dy.size()), d_inputs_.keys.Resize(x_size),
                                       d_inputs_.values.Resize(x_size)};
  attention_.Backward(output_.Backward(weights, d_output, d_weights), d);
  const MutableView dx = key_.Backward(weights, d.keys, d_weights);
  value_.Backward(weights, d.values, d_weights, dx);
  const MutableView d_askers = query_.Backward(weights, d.queries, d_weights);
  Add(dy, d_askers);
  AskersBackward(d_askers, dx);
  return dx;
}

View SelfAttention::Askers(View x) {
  if (askers_size_ == sample_size_) return x;
  const std::size_t batch = x.size() / sample_size_;
  const MutableView askers = askers_.Resize(batch * askers_size_);
  for (std::size_t sample = 0; sample < batch; ++sample) {
    std::copy_n(&x[sample * sample_size_], askers_size_, &askers[sample * askers_size_]);
  }
  return askers;
}

void SelfAttention::AskersBackward(View d_askers, MutableView dx) const {
  for (std::size_t sample = 0; sample < dx.size() / sample_size_; ++sample) {
    Add(d_askers.subspan(sample * askers_size_, askers_size_), dx.subspan(sample * sample_size_, askers_size_));
  }
}

}  // namespace foresail::nn
