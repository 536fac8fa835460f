#include "inference/network/layers/embedding.h"

#include "inference/network/ops/dropout.h"
#include "inference/network/ops/sums.h"

namespace foresail::nn {

Embedding::Embedding(WeightLayout& layout, const NetworkShape& shape)
    : projection_(layout, shape.lookback, shape.width),
      offsets_(
          layout.AddConstant(shape.token_offsets ? static_cast<std::size_t>(shape.variates) * shape.width : 0, 0)) {}

View Embedding::Forward(View weights, View x, Dropout dropout) {
  dropout_ = dropout;
  const MutableView tokens = projection_.ForwardWithoutBias(weights, x);
  AddToRows(Shifts(weights), tokens);
  Drop(dropout_, tokens);
  return tokens;
}

View Embedding::Backward(View weights, View dy, MutableView d_weights) {
  const View d_tokens = Dropped(dropout_, dy, d_tokens_);
  if (offsets_.size > 0) AddRows(d_tokens, offsets_.Cleared(d_weights));
  return projection_.Backward(weights, d_tokens, d_weights);
}

View Embedding::Shifts(View weights) {
  if (offsets_.size == 0) return projection_.Bias(weights);
  AddToRows(projection_.Bias(weights), shifts_.Assign(offsets_.Of(weights)));
  return shifts_.view();
}

}  // namespace foresail::nn
