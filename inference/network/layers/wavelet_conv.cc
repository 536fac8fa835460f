#include "inference/network/layers/wavelet_conv.h"

#include "inference/network/ops/conv3x3.h"

namespace foresail::nn {

WaveletConv::WaveletConv(WeightLayout& layout, std::size_t variates, std::size_t lookback)
    : variates_(variates),
      lookback_(lookback),
      filters_(layout.AddRandom(kLevels * kBands * kFilterSize, kFilterSize)) {}

View WaveletConv::Forward(View weights, View x) {
  x_ = x;
  const MutableView y = y_.Resize(x.size());
  const Pyramid in = PyramidIn(x_planes_);
  const Pyramid out = PyramidIn(y_planes_);
  for (std::size_t start = 0; start < x.size(); start += variates_ * lookback_) {
    in.Decompose(x.subspan(start));
    out.sample.CopyFrom(x.subspan(start));
    for (std::size_t level = 0; level < kLevels; ++level) {
      for (std::size_t band = 0; band < kBands; ++band) {
        Conv3x3(in.levels[level][band], Filter(level, band).Of(weights), out.levels[level][band]);
      }
    }
    for (std::size_t level = kLevels; level-- > 0;) AddInverseHaar(out.levels[level], out.Above(level));
    out.sample.CopyTo(y.subspan(start));
  }
  return y;
}

// The transform of dy is the gradient of the filtered bands.
void WaveletConv::Backward(View dy, MutableView d_weights) {
  const Pyramid in = PyramidIn(x_planes_);
  const Pyramid d_out = PyramidIn(dy_planes_);
  std::ranges::fill(filters_.Of(d_weights), 0.0f);
  for (std::size_t start = 0; start < dy.size(); start += variates_ * lookback_) {
    in.Decompose(x_.subspan(start));
    d_out.Decompose(dy.subspan(start));
    for (std::size_t level = 0; level < kLevels; ++level) {
      for (std::size_t band = 0; band < kBands; ++band) {
        Conv3x3Backward(in.levels[level][band], d_out.levels[level][band], Filter(level, band).Of(d_weights));
      }
    }
  }
}

void WaveletConv::Pyramid::Decompose(View values) const {
  sample.CopyFrom(values);
  for (std::size_t level = 0; level < kLevels; ++level) Haar(Above(level), levels[level]);
}

WaveletConv::Pyramid WaveletConv::PyramidIn(PyramidBuffers& buffers) const {
  Pyramid pyramid{.sample = buffers.back().Resize(variates_, lookback_)};
  for (std::size_t level = 0; level < kLevels; ++level) {
    const Plane whole = pyramid.Above(level);
    for (std::size_t band = 0; band < kBands; ++band) {
      pyramid.levels[level][band] =
          buffers[level * kBands + band].Resize((whole.rows + 1) / 2, (whole.columns + 1) / 2);
    }
  }
  return pyramid;
}

Slice WaveletConv::Filter(std::size_t level, std::size_t band) const {
  return {.offset = filters_.offset + (level * kBands + band) * kFilterSize, .size = kFilterSize};
}

}  // namespace foresail::nn
