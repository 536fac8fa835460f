#include "inference/network/layers/layer_norm.h"

#include "inference/network/ops/normalise.h"

namespace foresail::nn {

LayerNorm::LayerNorm(WeightLayout& layout, std::size_t width)
    : gain_(layout.AddConstant(width, 1)), bias_(layout.AddConstant(width, 0)) {}

View LayerNorm::Forward(View weights, View x) {
  x_ = x;
  Normalise(x, gain_.Of(weights), bias_.Of(weights), y_.Resize(x.size()));
  return y_.view();
}

View LayerNorm::Backward(View weights, View dy, MutableView d_weights) {
  NormaliseBackward(x_, gain_.Of(weights), dy, dx_.Resize(dy.size()), gain_.Cleared(d_weights),
                    bias_.Cleared(d_weights));
  return dx_.view();
}

}  // namespace foresail::nn
