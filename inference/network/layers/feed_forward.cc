#include "inference/network/layers/feed_forward.h"

#include "inference/network/ops/dropout.h"
#include "inference/network/ops/gelu.h"
#include "inference/network/ops/sums.h"

namespace foresail::nn {

FeedForward::FeedForward(WeightLayout& layout, std::size_t width, std::size_t hidden)
    : expand_(layout, width, hidden), contract_(layout, hidden, width) {}

View FeedForward::Forward(View weights, View x, Dropout dropout) {
  hidden_dropout_ = Fork(dropout, 0);
  output_dropout_ = Fork(dropout, 1);
  expanded_ = expand_.ForwardWithoutBias(weights, x);
  const MutableView hidden = hidden_.Resize(expanded_.size());
  Gelu(expanded_, expand_.Bias(weights), hidden);
  Drop(hidden_dropout_, hidden);
  return contract_.ForwardOnto(weights, hidden, output_dropout_, x);
}

View FeedForward::Backward(View weights, View dy, MutableView d_weights) {
  const View d_contracted = Dropped(output_dropout_, dy, d_contracted_);
  const MutableView d_hidden = contract_.Backward(weights, d_contracted, d_weights);
  Drop(hidden_dropout_, d_hidden);
  GeluBackward(expanded_, expand_.Bias(weights), d_hidden);
  const MutableView dx = expand_.Backward(weights, d_hidden, d_weights);
  Add(dy, dx);
  return dx;
}

}  // namespace foresail::nn
