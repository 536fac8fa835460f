#pragma once

#include "inference/network/dropout.h"
#include "inference/network/layers/linear.h"

namespace foresail::nn {

// y = x + drop(contract(drop(gelu(expand(x))))), for each token of [tokens, width].
class FeedForward {
 public:
  FeedForward(WeightLayout& layout, std::size_t width, std::size_t hidden);

  View Forward(View weights, View x, Dropout dropout);
  View Backward(View weights, View dy, MutableView d_weights);

 private:
  Linear expand_;
  Linear contract_;
  Dropout hidden_dropout_;
  Dropout output_dropout_;
  View expanded_;  // Without its bias.
  Buffer hidden_;
  Buffer d_contracted_;
};

}  // namespace foresail::nn
