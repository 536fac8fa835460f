#pragma once

#include "inference/network/dropout.h"
#include "inference/network/layers/linear.h"
#include "inference/network/shape.h"

namespace foresail::nn {

// The inverted embedding: a variate's whole window becomes one token. From [batch, variates, lookback] to
// [batch, variates, width].
class Embedding {
 public:
  Embedding(WeightLayout& layout, const NetworkShape& shape);

  View Forward(View weights, View x, Dropout dropout);
  View Backward(View weights, View dy, MutableView d_weights);

 private:
  // The bias and the offsets as one, so that the tokens take one pass.
  View Shifts(View weights);

  Linear projection_;
  Slice offsets_;  // [variates, width], or empty. Without them, attention cannot tell one variate from another.
  Dropout dropout_;
  Buffer shifts_;
  Buffer d_tokens_;
};

}  // namespace foresail::nn
