// Included once for each instruction set.
#if defined(FORESAIL_CAUSAL_CONV_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FORESAIL_CAUSAL_CONV_INL_H
#undef FORESAIL_CAUSAL_CONV_INL_H
#else
#define FORESAIL_CAUSAL_CONV_INL_H
#endif

#include <array>

#include "inference/network/ops/plane.h"
#include "inference/network/ops/simd-inl.h"
#include "inference/network/ops/tcn.h"

HWY_BEFORE_NAMESPACE();
namespace foresail::nn::HWY_NAMESPACE {

// One vector from each channel of a series, all at the same steps.
template <std::size_t kCount>
using Channels = std::array<Floats, kCount>;

// A dilated causal convolution over planes of [series, channels, length]:
//   y[out][t] = bias[out] + the sum of filters[out][in][tap] x[in][t - (kTaps - 1 - tap) kDilation].
// With so few channels, every sum fits in a register. Results go to `emit(series, t, channels)`, which does what
// follows the convolution while they are still there.
template <std::size_t kInputs, std::size_t kOutputs, std::size_t kTaps, std::size_t kDilation = 1>
class CausalConv {
 public:
  explicit CausalConv(ConvWeights<View> weights) : weights_(weights) {}

  template <class Emit>
  HWY_NOINLINE void Forward(Plane x, Emit emit) const {
    const float* filters = weights_.filters.data();
    Convolve<kInputs, kOutputs>(
        x, weights_.bias.data(), [](std::size_t tap) { return -Lag(tap); },
        [=](std::size_t in, std::size_t out, std::size_t tap) { return filters[Index(out, in, tap)]; }, emit);
  }

  // Emits dx, and keeps the weights' gradient for AddGradientTo. `dy` must be zero past its last column. By the time
  // of the first result, x is no longer needed.
  template <class Emit>
  HWY_NOINLINE void Backward(Plane x, Plane dy, Emit emit) {
    for (std::size_t first = 0; first < kFilterSize; first += kGroup) GatherFilters(x, dy, first);
    GatherBias(dy);
    static constexpr float kNoBias[kInputs] = {};
    const float* filters = weights_.filters.data();
    Convolve<kOutputs, kInputs>(
        dy, kNoBias, [](std::size_t tap) { return Lag(tap); },
        [=](std::size_t out, std::size_t in, std::size_t tap) { return filters[Index(out, in, tap)]; }, emit);
  }

  void AddGradientTo(ConvWeights<MutableView> d_weights) const {
    for (std::size_t i = 0; i < d_weights.filters.size(); ++i) d_weights.filters[i] += Total(Read(d_filters_[i]));
    for (std::size_t i = 0; i < d_weights.bias.size(); ++i) d_weights.bias[i] += Total(Read(d_bias_[i]));
  }

 private:
  static constexpr std::size_t kFilterSize = kInputs * kTaps;
  // Vectors of a row that are worked on together, so that each weight that is loaded serves several, and there are
  // enough sums that none waits for its last term. AVX-512 has twice the registers of AVX2, here and below.
  template <std::size_t kTo>
  static constexpr std::size_t kTile = kTo == 1 ? 6 : (kLanes < 16 ? 2 : 3);
  // How many weights of each filter gather their gradient in one pass.
  static constexpr std::size_t kGroup =
      kLanes < 16 ? (kFilterSize % 3 == 0 ? 3 : 2) : std::max(kTaps, std::min<std::size_t>(kFilterSize, 4));
  static_assert(kFilterSize % kGroup == 0);
  static_assert((kTaps - 1) * kDilation <= Plane::kMargin);

  static constexpr std::size_t Index(std::size_t out, std::size_t in, std::size_t tap) {
    return out * kFilterSize + in * kTaps + tap;
  }
  static constexpr std::ptrdiff_t Lag(std::size_t tap) {
    return static_cast<std::ptrdiff_t>((kTaps - 1 - tap) * kDilation);
  }

  // Emits bias[to] + the sum of weight(from, to, tap) source[from][t + shift(tap)].
  template <std::size_t kFrom, std::size_t kTo, class Shift, class Weight, class Emit>
  HWY_INLINE static void Convolve(Plane source, const float* bias, Shift shift, Weight weight, Emit emit) {
    for (std::size_t series = 0; series < source.rows / kFrom; ++series) {
      ForEachGroup<kTile<kTo>>((source.columns + kLanes - 1) / kLanes, [&](std::size_t first, auto count) HWY_ATTR {
        const std::size_t t = first * kLanes;
        constexpr std::size_t kVectors = count();
        Channels<kTo> sums[kVectors];
        for (std::size_t to = 0; to < kTo; ++to) {
          for (auto& sum : sums) sum[to] = Splat(bias[to]);
        }
        for (std::size_t from = 0; from < kFrom; ++from) {
          const float* row = source[series * kFrom + from] + t;
          FORESAIL_UNROLL
          for (std::size_t tap = 0; tap < kTaps; ++tap) {
            AddScaled([=](std::size_t to) { return weight(from, to, tap); }, row + shift(tap), sums);
          }
        }
        FORESAIL_UNROLL
        for (std::size_t i = 0; i < kVectors; ++i) emit(series, t + i * kLanes, sums[i]);
      });
    }
  }

  template <std::size_t kTo, std::size_t kVectors, class Factor>
  HWY_INLINE static void AddScaled(Factor factor, const float* values, Channels<kTo> (&sums)[kVectors]) {
    for (std::size_t to = 0; to < kTo; ++to) {
      for (std::size_t i = 0; i < kVectors; ++i) {
        sums[i][to] = MulAdd(Splat(factor(to)), Read(values + i * kLanes), sums[i][to]);
      }
    }
  }

  HWY_INLINE void GatherFilters(Plane x, Plane dy, std::size_t first) {
    const float* under[kGroup];
    Channels<kOutputs> sums[kGroup];
    for (std::size_t i = 0; i < kGroup; ++i) {
      under[i] = x[(first + i) / kTaps] - Lag((first + i) % kTaps);
      for (std::size_t out = 0; out < kOutputs; ++out) sums[i][out] = Read(d_filters_[out * kFilterSize + first + i]);
    }
    for (std::size_t series = 0; series < x.rows / kInputs; ++series) {
      for (std::size_t t = 0; t < x.columns; t += kLanes) {
        for (std::size_t i = 0; i < kGroup; ++i) {
          const Floats input = Read(under[i] + series * kInputs * x.stride + t);
          for (std::size_t out = 0; out < kOutputs; ++out) {
            sums[i][out] = MulAdd(Read(dy[series * kOutputs + out] + t), input, sums[i][out]);
          }
        }
      }
    }
    for (std::size_t i = 0; i < kGroup; ++i) {
      for (std::size_t out = 0; out < kOutputs; ++out) Write(sums[i][out], d_filters_[out * kFilterSize + first + i]);
    }
  }

  HWY_INLINE void GatherBias(Plane dy) {
    Channels<kOutputs> sums;
    for (std::size_t out = 0; out < kOutputs; ++out) sums[out] = Read(d_bias_[out]);
    for (std::size_t row = 0; row < dy.rows; row += kOutputs) {
      for (std::size_t t = 0; t < dy.columns; t += kLanes) {
        for (std::size_t out = 0; out < kOutputs; ++out) sums[out] += Read(dy[row + out] + t);
      }
    }
    for (std::size_t out = 0; out < kOutputs; ++out) Write(sums[out], d_bias_[out]);
  }

  // Each weight's gradient stays spread over the lanes until the whole batch has passed.
  HWY_ALIGN float d_filters_[kOutputs * kFilterSize][kLanes] = {};
  HWY_ALIGN float d_bias_[kOutputs][kLanes] = {};
  ConvWeights<View> weights_;
};

}  // namespace foresail::nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
