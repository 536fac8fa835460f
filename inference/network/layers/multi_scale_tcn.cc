#include "inference/network/layers/multi_scale_tcn.h"

#include <numbers>

#include "inference/network/ops/weight_norm.h"

namespace foresail::nn {

MultiScaleTcn::MultiScaleTcn(WeightLayout& layout, std::size_t length)
    : branches_(Branches(layout)), fuse_(layout, kTcnTaps.size() * kTcnChannels, 1), tcn_(length) {}

View MultiScaleTcn::Predict(View weights, View x) {
  Load(weights);
  tcn_.Predict(tcn_weights_, x, y_.Resize(x.size()));
  return y_.view();
}

View MultiScaleTcn::Forward(View weights, View x, Dropout dropout) {
  x_ = x;
  dropout_ = dropout;
  Load(weights);
  tcn_.Forward(tcn_weights_, x, dropout, y_.Resize(x.size()));
  return y_.view();
}

void MultiScaleTcn::Load(View weights) {
  tcn_weights_.fuse = fuse_.Of(weights);
  for (std::size_t i = 0; i < branches_.size(); ++i) {
    auto& [first, second, skip] = branches_[i];
    tcn_weights_.branches[i] = {first.Forward(weights), second.Forward(weights), skip.Of(weights)};
  }
}

View MultiScaleTcn::Backward(View weights, View dy, MutableView d_weights) {
  TcnWeights<MutableView> gradients{.fuse = fuse_.Gradient(d_weights)};
  for (std::size_t i = 0; i < branches_.size(); ++i) {
    auto& [first, second, skip] = branches_[i];
    gradients.branches[i] = {first.Gradient(d_weights), second.Gradient(d_weights), skip.Gradient(d_weights)};
  }
  tcn_.Backward(tcn_weights_, x_, dropout_, dy, dx_.Resize(dy.size()), gradients);
  for (const Branch& branch : branches_) {
    branch.first.Backward(weights, d_weights);
    branch.second.Backward(weights, d_weights);
  }
  return dx_.view();
}

std::vector<MultiScaleTcn::Branch> MultiScaleTcn::Branches(WeightLayout& layout) {
  std::vector<Branch> branches;
  branches.reserve(kTcnTaps.size());
  for (const std::size_t taps : kTcnTaps) {
    branches.push_back({.first = Normalised(layout, 1, taps),
                        .second = Normalised(layout, kTcnChannels, taps),
                        .skip = Pointwise(layout, 1, kTcnChannels)});
  }
  return branches;
}

MultiScaleTcn::Pointwise::Pointwise(WeightLayout& layout, std::size_t inputs, std::size_t outputs)
    : filters_(layout.AddRandom(outputs * inputs, inputs)), bias_(layout.AddRandom(outputs, inputs)) {}

MultiScaleTcn::Normalised::Normalised(WeightLayout& layout, std::size_t inputs, std::size_t taps)
    : directions_(layout.AddRandom(kTcnChannels * inputs * taps, inputs * taps)),
      lengths_(layout.AddConstant(kTcnChannels, std::numbers::inv_sqrt3_v<float>)),  // That of a typical direction.
      bias_(layout.AddRandom(kTcnChannels, inputs * taps)) {}

ConvWeights<View> MultiScaleTcn::Normalised::Forward(View weights) {
  WeightNorm(directions_.Of(weights), lengths_.Of(weights), filters_.Resize(directions_.size));
  return {filters_.view(), bias_.Of(weights)};
}

ConvWeights<MutableView> MultiScaleTcn::Normalised::Gradient(MutableView d_weights) {
  return {d_filters_.Zeros(directions_.size), bias_.Cleared(d_weights)};
}

void MultiScaleTcn::Normalised::Backward(View weights, MutableView d_weights) const {
  WeightNormBackward(directions_.Of(weights), lengths_.Of(weights), d_filters_.view(), directions_.Cleared(d_weights),
                     lengths_.Cleared(d_weights));
}

}  // namespace foresail::nn
