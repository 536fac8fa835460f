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

// What Forward keeps of one branch: [series, length / kLanes, channels, kLanes]. That is the order in which it is
// written and read, so that the CPU can fetch it ahead.
struct Tape {
  float* data;
  std::size_t series_size;

  // Where a block's part begins, in the tapes of all branches. `start` is its position in the batch.
  static Tape Of(MutableView all, std::size_t branch, std::size_t start, std::size_t length) {
    const std::size_t size = Tcn::KeptOfSeries(length);
    return {all.data() + branch * all.size() / kTcnTaps.size() + start / length * size, size};
  }

  HWY_INLINE Hidden Get(std::size_t series, std::size_t t) const {
    Hidden hidden;
    for (std::size_t i = 0; i < kTcnChannels; ++i) hidden[i] = Read(At(series, t) + i * kLanes);
    return hidden;
  }
  HWY_INLINE void Set(std::size_t series, std::size_t t, const Hidden& hidden) const {
    for (std::size_t i = 0; i < kTcnChannels; ++i) Write(hidden[i], At(series, t) + i * kLanes);
  }
  HWY_INLINE float* At(std::size_t series, std::size_t t) const {
    return data + series * series_size + t * kTcnChannels;
  }
};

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

// Its lambdas are copied for each block, so they capture single planes and not the whole Block.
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

  // Adds to at.result, which the first branch starts from x. `start` is the position of the block in its batch.
  template <bool kKeeps>
  void Forward(const Tcn::Block& at, std::size_t start, Tape tape) const {
    ConvolveFirst(at, start);
    second_.Forward(at.first, [=, this, xs = at.x, ys = at.result, masks = second_masks_](
                                  std::size_t series, std::size_t t, const Hidden& sums) HWY_ATTR {
      const Hidden second = Activate<kDrops>(sums, masks, start + series * xs.columns + t);
      if constexpr (kKeeps) tape.Set(series, t, second);
      const Floats x = Read(xs[series] + t);
      Floats y = kIndex == 0 ? x : Read(ys[series] + t);
      for (std::size_t i = 0; i < kTcnChannels; ++i) y = MulAdd(end_.fuse[i], end_.Output(i, x, second[i]), y);
      Write(y, ys[series] + t);
    });
  }

  // The same from dy. The first convolution's gradient takes the place of its activation.
  void Backward(const Tcn::Block& at, std::size_t start, Tape tape) {
    ConvolveFirst(at, start);
    EndBackward(at, tape);
    second_.Backward(at.first, at.second,
                     [firsts = at.first, scale = scale_](std::size_t series, std::size_t t, Hidden d) HWY_ATTR {
                       const Hidden first = ReadHidden(firsts, series, t);
                       for (std::size_t i = 0; i < kTcnChannels; ++i) d[i] = ActivateBackward(first[i], d[i], scale);
                       WriteHidden(d, firsts, series, t);
                     });
    first_.Backward(at.x, at.first,
                    [dxs = at.result](std::size_t series, std::size_t t, const Channels<1>& dx)
                        HWY_ATTR { AddInto(dxs[series] + t, dx[0]); });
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

  // Fills at.first.
  HWY_INLINE void ConvolveFirst(const Tcn::Block& at, std::size_t start) const {
    first_.Forward(at.x, [start, firsts = at.first, masks = first_masks_](std::size_t series, std::size_t t,
                                                                          const Hidden& sums) HWY_ATTR {
      WriteHidden(Activate<kDrops>(sums, masks, start + series * firsts.columns + t), firsts, series, t);
    });
  }

  // Fills at.second with the gradient of the second convolution.
  HWY_NOINLINE void EndBackward(const Tcn::Block& at, Tape tape) {
    const Plane xs = at.x;  // Copies can stay in registers.
    const Plane dys = at.dy;
    const Plane dxs = at.result;
    const Plane seconds = at.second;
    BranchEnd d_end = d_end_;
    for (std::size_t series = 0; series < xs.rows; ++series) {
      for (std::size_t t = 0; t < xs.columns; t += kLanes) {
        const Floats x = Read(xs[series] + t);
        const Floats dy = Read(dys[series] + t);
        Floats dx = kIndex == 0 ? dy : Read(dxs[series] + t);
        Hidden second = tape.Get(series, t);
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
        WriteHidden(second, seconds, series, t);
        Write(dx, dxs[series] + t);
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

template <bool kDrops, bool kKeeps>
void Run(const TcnWeights<View>& weights, View x, Dropout dropout, const Tcn::Block& room, MutableView kept,
         MutableView y) {
  const Branch<0, kDrops> narrow(weights, dropout);
  const Branch<1, kDrops> middle(weights, dropout);
  const Branch<2, kDrops> wide(weights, dropout);
  ForEachBlock(x, room, [&](const Tcn::Block& at, std::size_t start) HWY_ATTR {
    const auto tape = [&](std::size_t branch) { return kKeeps ? Tape::Of(kept, branch, start, at.x.columns) : Tape{}; };
    narrow.template Forward<kKeeps>(at, start, tape(0));
    middle.template Forward<kKeeps>(at, start, tape(1));
    wide.template Forward<kKeeps>(at, start, tape(2));
    CopyOut(at.result, y.subspan(start), weights.fuse.bias[0]);
  });
}

template <bool kDrops>
void RunBackward(const TcnWeights<View>& weights, View x, Dropout dropout, const Tcn::Block& room, MutableView kept,
                 View dy, MutableView dx, const TcnWeights<MutableView>& d_weights) {
  Branch<0, kDrops> narrow(weights, dropout);
  Branch<1, kDrops> middle(weights, dropout);
  Branch<2, kDrops> wide(weights, dropout);
  Floats d_bias = Splat(0);
  ForEachBlock(x, room, [&](const Tcn::Block& at, std::size_t start) HWY_ATTR {
    const View block_dy = dy.subspan(start, at.x.rows * at.x.columns);
    CopyIn(block_dy, at.dy);
    d_bias += SumByLane(block_dy);
    narrow.Backward(at, start, Tape::Of(kept, 0, start, at.x.columns));
    middle.Backward(at, start, Tape::Of(kept, 1, start, at.x.columns));
    wide.Backward(at, start, Tape::Of(kept, 2, start, at.x.columns));
    CopyOut(at.result, dx.subspan(start));
  });
  narrow.AddGradientTo(d_weights);
  middle.AddGradientTo(d_weights);
  wide.AddGradientTo(d_weights);
  d_weights.fuse.bias[0] += Total(d_bias);
}

void RunBranchesAndForget(const TcnWeights<View>& weights, View x, const Tcn::Block& room, MutableView y) {
  Run<false, false>(weights, x, {}, room, {}, y);
}

void RunBranches(const TcnWeights<View>& weights, View x, Dropout dropout, const Tcn::Block& room, MutableView kept,
                 MutableView y) {
  (dropout.rate > 0 ? Run<true, true> : Run<false, true>)(weights, x, dropout, room, kept, y);
}

void RunBranchesBackward(const TcnWeights<View>& weights, View x, Dropout dropout, const Tcn::Block& room,
                         MutableView kept, View dy, MutableView dx, const TcnWeights<MutableView>& d_weights) {
  (dropout.rate > 0 ? RunBackward<true> : RunBackward<false>)(weights, x, dropout, room, kept, dy, dx, d_weights);
}

}  // namespace foresail::nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foresail::nn {

void Tcn::Predict(const TcnWeights<View>& weights, View x, MutableView y) {
  FORESAIL_DISPATCH(RunBranchesAndForget, weights, x, Room(), y);
}

void Tcn::Forward(const TcnWeights<View>& weights, View x, Dropout dropout, MutableView y) {
  FORESAIL_DISPATCH(RunBranches, weights, x, dropout, Room(), Kept(x), y);
}

void Tcn::Backward(const TcnWeights<View>& weights, View x, Dropout dropout, View dy, MutableView dx,
                   const TcnWeights<MutableView>& d_weights) {
  FORESAIL_DISPATCH(RunBranchesBackward, weights, x, dropout, Room(), Kept(x), dy, dx, d_weights);
}

MutableView Tcn::Kept(View x) { return kept_.Resize(kTcnTaps.size() * x.size() / length_ * KeptOfSeries(length_)); }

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
