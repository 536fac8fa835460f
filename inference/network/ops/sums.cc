#include "inference/network/ops/sums.h"

#define HWY_TARGET_INCLUDE "inference/network/ops/sums.cc"
#include <hwy/foreach_target.h>

#include "inference/network/ops/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foresail::nn::HWY_NAMESPACE {

// The end of a row goes one value at a time, because the next row could not be read until a masked store had finished.
void AddToRows(View row, MutableView y) {
  const std::size_t whole = row.size() - row.size() % kLanes;
  for (; !y.empty(); y = y.subspan(row.size())) {
    AddTo(row.first(whole), y);
    for (std::size_t i = whole; i < row.size(); ++i) y[i] += row[i];
  }
}

void AddWithBias(View x, View bias, MutableView y) {
  for (; !y.empty(); x = x.subspan(bias.size()), y = y.subspan(bias.size())) {
    ForEachChunk(bias.size(), [=](auto at) HWY_ATTR { at.Set(y, at.Get(y) + at.Get(bias) + at.Get(x)); });
  }
}

void AddRows(View dy, MutableView d_row) {
  ForEachRun(d_row.size(), [=]<class Chunk, std::size_t kCount>(std::array<Chunk, kCount> run) HWY_ATTR {
    Floats sums[kCount];
    for (std::size_t i = 0; i < kCount; ++i) sums[i] = run[i].Get(d_row);
    for (std::size_t start = 0; start < dy.size(); start += d_row.size()) {
      for (std::size_t i = 0; i < kCount; ++i) sums[i] += run[i].Get(dy.subspan(start));
    }
    for (std::size_t i = 0; i < kCount; ++i) run[i].Set(d_row, sums[i]);
  });
}

float SumOfSquares(View x) {
  Floats sums[4] = {Splat(0), Splat(0), Splat(0), Splat(0)};
  ForEachRun(x.size(), [&](auto run) HWY_ATTR {
    for (std::size_t i = 0; i < run.size(); ++i) sums[i] = MulAdd(run[i].Get(x), run[i].Get(x), sums[i]);
  });
  return Total(sums[0] + sums[1] + sums[2] + sums[3]);
}

}  // namespace foresail::nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foresail::nn {

void Add(View x, MutableView y) { FORESAIL_DISPATCH(AddTo, x, y); }
void AddToRows(View row, MutableView y) { FORESAIL_DISPATCH(AddToRows, row, y); }
void AddWithBias(View x, View bias, MutableView y) { FORESAIL_DISPATCH(AddWithBias, x, bias, y); }
void AddRows(View dy, MutableView d_row) { FORESAIL_DISPATCH(AddRows, dy, d_row); }
float SumOfSquares(View x) { FORESAIL_DISPATCH(SumOfSquares, x); }

}  // namespace foresail::nn
#endif
