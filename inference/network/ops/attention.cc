#include "inference/network/ops/attention.h"

#include <cmath>

#define HWY_TARGET_INCLUDE "inference/network/ops/attention.cc"
#include <hwy/foreach_target.h>

#include "inference/network/ops/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foresail::nn::HWY_NAMESPACE {

// scores[key, query] = by_query[query] . by_key[key], for a vector of columns at a time. A column is one head of one
// query, so their rows of `by_query` follow one another.
void Compare(AttentionShape shape, View by_query, View by_key, MutableView scores) {
  const std::size_t columns = scores.size() / shape.keys;
  std::size_t head = 0;
  std::size_t query = 0;
  std::size_t sample = 0;
  ForEachChunk(columns, [&](auto in_scores) HWY_ATTR {
    // Spare lanes repeat the first column of all.
    std::size_t queries[kLanes] = {};
    std::size_t keys[kLanes] = {};
    for (std::size_t lane = 0; lane < std::min(kLanes, columns - in_scores.index); ++lane) {
      queries[lane] = (in_scores.index + lane) * shape.head_width;
      keys[lane] = sample * shape.keys * shape.width() + head * shape.head_width;
      if (++head < shape.heads) continue;
      head = 0;
      if (++query < shape.queries) continue;
      query = 0;
      ++sample;
    }
    for (std::size_t key = 0; key < shape.keys; ++key) {
      const View from_key = by_key.subspan(key * shape.width());
      const Floats sums = RowTotals(shape.head_width, [&](std::size_t lane, auto at, Floats sum) HWY_ATTR {
        return MulAdd(at.Get(by_query.subspan(queries[lane])), at.Get(from_key.subspan(keys[lane])), sum);
      });
      in_scores.Set(scores.subspan(key * columns), sums);
    }
  });
}

// The tokens on one side of the scores: how many a sample has, and how far apart their scores lie.
struct Side {
  std::size_t tokens;
  std::size_t score_stride;
};

// One token's sum, for `kHeads` heads that follow one another.
template <std::size_t kHeads>
HWY_INLINE void WeightedSum(AttentionShape shape, View scores, Side from, View terms, MutableView sum) {
  ForEachChunk(shape.head_width, [=](auto at) HWY_ATTR {
    Floats totals[kHeads];
    for (Floats& total : totals) total = Splat(0);
    for (std::size_t i = 0; i < from.tokens; ++i) {
      for (std::size_t head = 0; head < kHeads; ++head) {
        totals[head] = MulAdd(Splat(scores[i * from.score_stride + head]),
                              at.Get(terms.subspan(i * shape.width() + head * shape.head_width)), totals[head]);
      }
    }
    for (std::size_t head = 0; head < kHeads; ++head) at.Set(sum.subspan(head * shape.head_width), totals[head]);
  });
}

// Each token of `sums` becomes the sum of its sample's tokens in `terms`, weighted head by head by their scores.
void WeightedSums(AttentionShape shape, View scores, Side from, View terms, Side to, MutableView sums) {
  const std::size_t batch = sums.size() / (to.tokens * shape.width());
  ForEachGroup<4>(shape.heads, [=](std::size_t head, auto heads) HWY_ATTR {
    const std::size_t column = head * shape.head_width;
    for (std::size_t sample = 0; sample < batch; ++sample) {
      for (std::size_t token = 0; token < to.tokens; ++token) {
        WeightedSum<heads()>(shape,
                             scores.subspan(sample * shape.queries * shape.heads + token * to.score_stride + head),
                             from, terms.subspan(sample * from.tokens * shape.width() + column),
                             sums.subspan((sample * to.tokens + token) * shape.width() + column));
      }
    }
  });
}

HWY_INLINE Side QueriesOf(AttentionShape shape) { return {shape.queries, shape.heads}; }
HWY_INLINE Side KeysOf(AttentionShape shape, View scores) { return {shape.keys, scores.size() / shape.keys}; }

// by_query[query] = the sum over keys of scores[key, query] by_key[key]
void SumOverKeys(AttentionShape shape, View scores, View by_key, MutableView by_query) {
  WeightedSums(shape, scores, KeysOf(shape, scores), by_key, QueriesOf(shape), by_query);
}

// by_key[key] = the sum over queries of scores[key, query] by_query[query]
void SumOverQueries(AttentionShape shape, View scores, View by_query, MutableView by_key) {
  WeightedSums(shape, scores, QueriesOf(shape), by_query, KeysOf(shape, scores), by_key);
}

// Turns each column of `scores` [keys, columns] into softmax(scale column).
void Softmax(std::size_t keys, float scale, MutableView scores) {
  const std::size_t columns = scores.size() / keys;
  const auto row = [=](std::size_t key) { return scores.subspan(key * columns, columns); };
  ForEachChunk(columns, [=](auto at) HWY_ATTR {
    Floats highest = at.Get(row(0));
    for (std::size_t key = 1; key < keys; ++key) highest = Max(highest, at.Get(row(key)));
    Floats sum = Splat(0);
    for (std::size_t key = 0; key < keys; ++key) {
      const Floats power = hn::Exp(kFloats, (at.Get(row(key)) - highest) * Splat(scale));
      at.Set(row(key), power);
      sum += power;
    }
    const Floats inverse = Splat(1) / sum;
    for (std::size_t key = 0; key < keys; ++key) at.Set(row(key), at.Get(row(key)) * inverse);
  });
}

// Turns the gradient of the shares into that of the scores: scale share (gradient - its mean by share).
void SoftmaxBackward(std::size_t keys, float scale, View shares, MutableView gradient) {
  const std::size_t columns = shares.size() / keys;
  ForEachChunk(columns, [=](auto at) HWY_ATTR {
    Floats mean = Splat(0);
    for (std::size_t row = 0; row < shares.size(); row += columns) {
      mean = MulAdd(at.Get(shares.subspan(row)), at.Get(gradient.subspan(row)), mean);
    }
    for (std::size_t row = 0; row < shares.size(); row += columns) {
      at.Set(gradient.subspan(row),
             Splat(scale) * at.Get(shares.subspan(row)) * (at.Get(gradient.subspan(row)) - mean));
    }
  });
}

float ScaleOf(AttentionShape shape) { return 1 / std::sqrt(static_cast<float>(shape.head_width)); }

void Attend(AttentionShape shape, const AttentionInputs<View>& inputs, MutableView shares, MutableView y) {
  Compare(shape, inputs.queries, inputs.keys, shares);
  Softmax(shape.keys, ScaleOf(shape), shares);
  SumOverKeys(shape, shares, inputs.values, y);
}

void AttendBackward(AttentionShape shape, const AttentionInputs<View>& inputs, View shares, View dy,
                    MutableView d_scores, const AttentionInputs<MutableView>& d_inputs) {
  SumOverQueries(shape, shares, dy, d_inputs.values);
  Compare(shape, dy, inputs.values, d_scores);
  SoftmaxBackward(shape.keys, ScaleOf(shape), shares, d_scores);
  SumOverKeys(shape, d_scores, inputs.keys, d_inputs.queries);
  SumOverQueries(shape, d_scores, inputs.queries, d_inputs.keys);
}

}  // namespace foresail::nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foresail::nn {

void Attention::Forward(const AttentionInputs<View>& inputs, MutableView y) {
  inputs_ = inputs;
  const MutableView shares = shares_.Resize(shape_.keys * inputs.queries.size() / shape_.head_width);
  FORESAIL_DISPATCH(Attend, shape_, inputs, shares, y);
}

void Attention::Backward(View dy, const AttentionInputs<MutableView>& d_inputs) {
  const View shares = shares_.view();
  FORESAIL_DISPATCH(AttendBackward, shape_, inputs_, shares, dy, d_scores_.Resize(shares.size()), d_inputs);
}

}  // namespace foresail::nn
#endif
