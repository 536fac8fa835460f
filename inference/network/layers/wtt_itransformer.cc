#include "inference/network/layers/wtt_itransformer.h"

#include "inference/network/ops/dropout.h"

namespace foresail::nn {
namespace {

// Only the targets' tokens reach the head, so the last layer computes no others.
std::vector<EncoderLayer> Encoder(WeightLayout& layout, const NetworkShape& shape) {
  std::vector<EncoderLayer> layers;
  for (int layer = 1; layer <= shape.layers; ++layer) {
    layers.emplace_back(layout, shape, layer == shape.layers ? shape.targets : shape.variates);
  }
  return layers;
}

}  // namespace

WttITransformer::WttITransformer(WeightLayout& layout, const NetworkShape& shape)
    : wavelet_(shape.wavelet ? std::make_optional<WaveletConv>(layout, shape.variates, shape.lookback) : std::nullopt),
      tcn_(shape.tcn ? std::make_optional<MultiScaleTcn>(layout, shape.lookback) : std::nullopt),
      embedding_(layout, shape),
      encoder_(Encoder(layout, shape)),
      norm_(layout, shape.width),
      head_(layout, shape.width, shape.outputs) {}

View WttITransformer::Predict(View weights, View x) {
  if (wavelet_) x = wavelet_->Forward(weights, x);
  if (tcn_) x = tcn_->Predict(weights, x);
  return Transform(weights, x, {});
}

View WttITransformer::Forward(View weights, View x, Dropout dropout) {
  if (wavelet_) x = wavelet_->Forward(weights, x);
  if (tcn_) x = tcn_->Forward(weights, x, Fork(dropout, 0));
  return Transform(weights, x, dropout);
}

View WttITransformer::Transform(View weights, View x, Dropout dropout) {
  x = embedding_.Forward(weights, x, Fork(dropout, 1));
  for (std::size_t i = 0; i < encoder_.size(); ++i) x = encoder_[i].Forward(weights, x, Fork(dropout, 2 + i));
  x = norm_.Forward(weights, x);
  return head_.Forward(weights, x);
}

void WttITransformer::Backward(View weights, View dy, MutableView d_weights) {
  dy = head_.Backward(weights, dy, d_weights);
  dy = norm_.Backward(weights, dy, d_weights);
  for (std::size_t i = encoder_.size(); i-- > 0;) dy = encoder_[i].Backward(weights, dy, d_weights);
  dy = embedding_.Backward(weights, dy, d_weights);
  if (tcn_) dy = tcn_->Backward(weights, dy, d_weights);
  if (wavelet_) wavelet_->Backward(dy, d_weights);
}

}  // namespace foresail::nn
