#pragma once

#include <vector>

#include "inference/network/ops/tcn.h"
#include "inference/network/weight_layout.h"

namespace foresail::nn {

// The multi-scale TCN over each series of [series, length]. This holds its weights, and Tcn computes it.
class MultiScaleTcn {
 public:
  MultiScaleTcn(WeightLayout& layout, std::size_t length);

  View Predict(View weights, View x);
  View Forward(View weights, View x, Dropout dropout);
  View Backward(View weights, View dy, MutableView d_weights);

 private:
  // A 1x1 convolution.
  class Pointwise {
   public:
    Pointwise(WeightLayout& layout, std::size_t inputs, std::size_t outputs);

    ConvWeights<View> Of(View weights) const { return {filters_.Of(weights), bias_.Of(weights)}; }
    ConvWeights<MutableView> Gradient(MutableView d_weights) const {
      return {filters_.Cleared(d_weights), bias_.Cleared(d_weights)};
    }

   private:
    Slice filters_;
    Slice bias_;
  };

  // A convolution whose filters are each a length and a direction.
  class Normalised {
   public:
    Normalised(WeightLayout& layout, std::size_t inputs, std::size_t taps);

    ConvWeights<View> Forward(View weights);
    // Room for the gradient of what Forward returned, which Backward then passes on.
    ConvWeights<MutableView> Gradient(MutableView d_weights);
    void Backward(View weights, MutableView d_weights) const;

   private:
    Slice directions_;
    Slice lengths_;
    Slice bias_;
    Buffer filters_;
    Buffer d_filters_;
  };

  struct Branch {
    Normalised first;
    Normalised second;
    Pointwise skip;
  };

  static std::vector<Branch> Branches(WeightLayout& layout);
  void Load(View weights);

  std::vector<Branch> branches_;
  Pointwise fuse_;
  Tcn tcn_;
  TcnWeights<View> tcn_weights_;
  Dropout dropout_;
  View x_;
  Buffer y_;
  Buffer dx_;
};

}  // namespace foresail::nn
