#include "inference/network/ops/tcn.h"

#define HWY_TARGET_INCLUDE "inference/network/ops/tcn.cc"
#include <hwy/foreach_target.h>

#include "inference/network/ops/causal_conv-inl.h"
#include "inference/network/ops/dropout-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foresail::nn::HWY_NAMESPACE {

// The gradient passes wherever the output is above zero, which also shows what dropout kept.
HWY_INLINE Floats ReluBackward(Floats y, Floats dy) { return IfThenElseZero(y > Splat(0), dy); }

HWY_INLINE void AddInto(float* sum, Floats values) { Write(Read(sum) + values, sum); }

// As Plane's own copies, without a call for each short row.
HWY_INLINE void CopyIn(View values, Plane plane) {
  for (std::size_t row = 0; row < plane.rows; ++row) {
    const View from = values.subspan(row * plane.columns);
    ForEachChunk(plane.columns, [=](auto at) HWY_ATTR { Write(at.Get(from), plane[row] + at.index); });
  }
}

HWY_INLINE void CopyOut(Plane plane, MutableView values, float offset = 0) {
  for (std::size_t row = 0; row < plane.rows; ++row) {
    const MutableView to = values.subspan(row * plane.columns);
    ForEachChunk(plane.columns, [=](auto at) HWY_ATTR { at.Set(to, Read(plane[row] + at.index) + Splat(offset)); });
  }
}

using Hidden = Channels<kTcnChannels>;

HWY_INLINE Hidden ReadHidden(Plane plane, std::size_t series, std::size_t t) {
  Hidden hidden;
  for (std::size_t i = 0; i < kTcnChannels; ++i) hidden[i] = Read(plane[series * kTcnChannels + i] + t);
  return hidden;
}

HWY_INLINE void WriteHidden(const Hidden& hidden, Plane plane, std::size_t series, std::size_t t) {
  for (std::size_t i = 0; i < kTcnChannels; ++i) Write(hidden[i], plane[series * kTcnChannels + i] + t);
}

// drop(relu(hidden)), for the steps from `position` on in the batch.
template <bool kDrops>
HWY_INLINE Hidden Activate(Hidden hidden, Masks masks, std::size_t position) {
  for (Floats& channel : hidden) channel = Relu(channel);
  if constexpr (kDrops) {
    Masks::Draws draws = masks.DrawAt(position);
    for (Floats& channel : hidden) {
      channel = masks.Apply(draws, channel);
      draws = Masks::DrawAgain(draws);
    }
  }
  return hidden;
}

// The pointwise end of a branch, fuse(relu(skip(x) + second)), or the gradient of its weights.
struct BranchEnd {
  Hidden skip;
  Hidden skip_bias;
  Hidden fuse;

  HWY_INLINE Floats Output(std::size_t i, Floats x, Floats second) const {
    return Relu(MulAdd(skip[i], x, skip_bias[i] + second));
  }
};

template <std::size_t kIndex, bool kDrops>
class Branch {
 public:
  Branch(const TcnWeights<View>& weights, Dropout dropout)
      : first_(weights.branches[kIndex].first),
        second_(weights.branches[kIndex].second),
        first_masks_(Fork(dropout, 2 * kIndex)),
        second_masks_(Fork(dropout, 2 * kIndex + 1)),
        scale_(1 / (1 - dropout.rate)) {
    for (std::size_t i = 0; i < kTcnChannels; ++i) {
      end_.skip[i] = Splat(weights.branches[kIndex].skip.filters[i]);
      end_.skip_bias[i] = Splat(weights.branches[kIndex].skip.bias[i]);
      end_.fuse[i] = Splat(weights.fuse.filters[kIndex * kTcnChannels + i]);
      d_end_.skip[i] = d_end_.skip_bias[i] = d_end_.fuse[i] = Splat(0);
    }
  }

  // Adds to at.result. `start` is the position of the block in its batch.
  void Forward(const Tcn::Block& at, std::size_t start) const {
    Convolve(at, start, [at, end = end_](std::size_t series, std::size_t t, const Hidden& second) HWY_ATTR {
      const Floats x = Read(at.x[series] + t);
      Floats y = Read(at.result[series] + t);
      for (std::size_t i = 0; i < kTcnChannels; ++i) y = MulAdd(end.fuse[i], end.Output(i, x, second[i]), y);
      Write(y, at.result[series] + t);
    });
  }

  // Adds to at.result. Each gradient takes the place of its activation.
  void Backward(const Tcn::Block& at, std::size_t start) {
    Convolve(at, start, [at](std::size_t series, std::size_t t, const Hidden& second) HWY_ATTR {
      WriteHidden(second, at.second, series, t);
    });
    EndBackward(at);
    second_.Backward(at.first, at.second, [at, scale = scale_](std::size_t series, std::size_t t, Hidden d) HWY_ATTR {
      const Hidden first = ReadHidden(at.first, series, t);
      for (std::size_t i = 0; i < kTcnChannels; ++i) d[i] = ActivateBackward(first[i], d[i], scale);
      WriteHidden(d, at.first, series, t);
    });
    first_.Backward(at.x, at.first, [at](std::size_t series, std::size_t t, const Channels<1>& dx) HWY_ATTR {
      AddInto(at.result[series] + t, dx[0]);
    });
  }

  void AddGradientTo(const TcnWeights<MutableView>& d_weights) const {
    const auto& d_branch = d_weights.branches[kIndex];
    first_.AddGradientTo(d_branch.first);
    second_.AddGradientTo(d_branch.second);
    for (std::size_t i = 0; i < kTcnChannels; ++i) {
      d_branch.skip.filters[i] += Total(d_end_.skip[i]);
      d_branch.skip.bias[i] += Total(d_end_.skip_bias[i]);
      d_weights.fuse.filters[kIndex * kTcnChannels + i] += Total(d_end_.fuse[i]);
    }
  }

 private:
  HWY_INLINE static Floats ActivateBackward(Floats y, Floats dy, float scale) {
    return ReluBackward(y, kDrops ? dy * Splat(scale) : dy);
  }

  // Fills at.first, and emits the second convolution's activations.
  template <class Emit>
  HWY_INLINE void Convolve(const Tcn::Block& at, std::size_t start, Emit emit) const {
    const auto position = [start, length = at.x.columns](std::size_t series, std::size_t t) {
      return start + series * length + t;
    };
    first_.Forward(at.x, [=, masks = first_masks_](std::size_t series, std::size_t t, const Hidden& sums) HWY_ATTR {
      WriteHidden(Activate<kDrops>(sums, masks, position(series, t)), at.first, series, t);
    });
    second_.Forward(at.first, [=, masks = second_masks_](std::size_t series, std::size_t t, const Hidden& sums)
                                  HWY_ATTR { emit(series, t, Activate<kDrops>(sums, masks, position(series, t))); });
  }

  HWY_NOINLINE void EndBackward(Tcn::Block at) {
    BranchEnd d_end = d_end_;  // A copy can stay in registers.
    for (std::size_t series = 0; series < at.x.rows; ++series) {
      for (std::size_t t = 0; t < at.x.columns; t += kLanes) {
        const Floats x = Read(at.x[series] + t);
        const Floats dy = Read(at.dy[series] + t);
        Floats dx = Read(at.result[series] + t);
        Hidden second = ReadHidden(at.second, series, t);
        FORESAIL_UNROLL
        for (std::size_t i = 0; i < kTcnChannels; ++i) {
          const Floats output = end_.Output(i, x, second[i]);
          const Floats d_sum = ReluBackward(output, end_.fuse[i] * dy);
          d_end.fuse[i] = MulAdd(output, dy, d_end.fuse[i]);
          d_end.skip[i] = MulAdd(x, d_sum, d_end.skip[i]);
          d_end.skip_bias[i] += d_sum;
          dx = MulAdd(end_.skip[i], d_sum, dx);
          second[i] = ActivateBackward(second[i], d_sum, scale_);
        }
        WriteHidden(second, at.second, series, t);
        Write(dx, at.result[series] + t);
      }
    }
    d_end_ = d_end;
  }

  CausalConv<1, kTcnChannels, kTcnTaps[kIndex]> first_;
  CausalConv<kTcnChannels, kTcnChannels, kTcnTaps[kIndex], 2> second_;
  BranchEnd end_;
  BranchEnd d_end_;
  Masks first_masks_;
  Masks second_masks_;
  float scale_;
};

// Calls `visit(block, start)` for each block of x, once its series are in block.x.
template <class Visit>
HWY_INLINE void ForEachBlock(View x, const Tcn::Block& room, const Visit& visit) {
  const std::size_t length = room.x.columns;
  for (std::size_t start = 0; start < x.size(); start += room.x.rows * length) {
    const Tcn::Block block = room.First(std::min(room.x.rows, (x.size() - start) / length));
    CopyIn(x.subspan(start), block.x);
    visit(block, start);
  }
}

template <bool kDrops>
void Run(const TcnWeights<View>& weights, View x, Dropout dropout, const Tcn::Block& room, MutableView y) {
  const Branch<0, kDrops> narrow(weights, dropout);
  const Branch<1, kDrops> middle(weights, dropout);
  const Branch<2, kDrops> wide(weights, dropout);
  ForEachBlock(x, room, [&](const Tcn::Block& at, std::size_t start) HWY_ATTR {
    CopyIn(x.subspan(start), at.result);
    narrow.Forward(at, start);
    middle.Forward(at, start);
    wide.Forward(at, start);
    CopyOut(at.result, y.subspan(start), weights.fuse.bias[0]);
  });
}

template <bool kDrops>
void RunBackward(const TcnWeights<View>& weights, View x, Dropout dropout, const Tcn::Block& room, View dy,
                 MutableView dx, const TcnWeights<MutableView>& d_weights) {
  Branch<0, kDrops> narrow(weights, dropout);
  Branch<1, kDrops> middle(weights, dropout);
  Branch<2, kDrops> wide(weights, dropout);
  Floats d_bias = Splat(0);
  ForEachBlock(x, room, [&](const Tcn::Block& at, std::size_t start) HWY_ATTR {
    const View block_dy = dy.subspan(start, at.x.rows * at.x.columns);
    CopyIn(block_dy, at.dy);
    CopyIn(block_dy, at.result);
    d_bias += SumByLane(block_dy);
    narrow.Backward(at, start);
    middle.Backward(at, start);
    wide.Backward(at, start);
    CopyOut(at.result, dx.subspan(start));
  });
  narrow.AddGradientTo(d_weights);
  middle.AddGradientTo(d_weights);
  wide.AddGradientTo(d_weights);
  d_weights.fuse.bias[0] += Total(d_bias);
}

void RunBranches(const TcnWeights<View>& weights, View x, Dropout dropout, const Tcn::Block& room, MutableView y) {
  (dropout.rate > 0 ? Run<true> : Run<false>)(weights, x, dropout, room, y);
}

void RunBranchesBackward(const TcnWeights<View>& weights, View x, Dropout dropout, const Tcn::Block& room, View dy,
                         MutableView dx, const TcnWeights<MutableView>& d_weights) {
  (dropout.rate > 0 ? RunBackward<true> : RunBackward<false>)(weights, x, dropout, room, dy, dx, d_weights);
}

}  // namespace foresail::nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foresail::nn {

void Tcn::Forward(const TcnWeights<View>& weights, View x, Dropout dropout, MutableView y) {
  FORESAIL_DISPATCH(RunBranches, weights, x, dropout, Room(), y);
}

void Tcn::Backward(const TcnWeights<View>& weights, View x, Dropout dropout, View dy, MutableView dx,
                   const TcnWeights<MutableView>& d_weights) {
  FORESAIL_DISPATCH(RunBranchesBackward, weights, x, dropout, Room(), dy, dx, d_weights);
}

Tcn::Block Tcn::Room() {
  constexpr std::size_t kSeries = 5;  // About 24 KiB of activations at the usual length.
  return {.x = buffers_[0].Resize(kSeries, length_),
          .dy = buffers_[1].Resize(kSeries, length_),
          .result = buffers_[2].Resize(kSeries, length_),
          .first = buffers_[3].Resize(kSeries * kTcnChannels, length_),
          .second = buffers_[4].Resize(kSeries * kTcnChannels, length_)};
}

Tcn::Block Tcn::Block::First(std::size_t series) const {
  Block block = *this;
  block.x.rows = block.dy.rows = block.result.rows = series;
  block.first.rows = block.second.rows = series * kTcnChannels;
  return block;
}

}  // namespace foresail::nn
#endif
