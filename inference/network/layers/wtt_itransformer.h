#pragma once

#include <optional>
#include <vector>

#include "inference/network/layers/embedding.h"
#include "inference/network/layers/encoder_layer.h"
#include "inference/network/layers/multi_scale_tcn.h"
#include "inference/network/layers/wavelet_conv.h"

namespace foresail::nn {

// The whole network, from [batch, variates, lookback] to [batch, targets, outputs].
//
// Every layer works like this one. Its constructor claims slices of the flat weights. Forward returns a view of the
// layer's own buffer, and may keep a view of x, which must last until Backward. Backward overwrites its slices of
// `d_weights`, and returns a view of dx if anything before it learns.
class WttITransformer {
 public:
  WttITransformer(WeightLayout& layout, const NetworkShape& shape);

  // Forward without dropout, for when no Backward follows.
  View Predict(View weights, View x);
  View Forward(View weights, View x, Dropout dropout);
  void Backward(View weights, View dy, MutableView d_weights);

 private:
  // All that follows the TCN.
  View Transform(View weights, View x, Dropout dropout);

  std::optional<WaveletConv> wavelet_;
  std::optional<MultiScaleTcn> tcn_;
  Embedding embedding_;
  std::vector<EncoderLayer> encoder_;
  LayerNorm norm_;
  Linear head_;
};

}  // namespace foresail::nn
