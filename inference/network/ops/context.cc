#include "inference/network/ops/context.h"

#define HWY_TARGET_INCLUDE "inference/network/ops/context.cc"
#include <hwy/foreach_target.h>

#include "inference/network/ops/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foresail::nn::HWY_NAMESPACE {

HWY_INLINE std::size_t NoteAt(ContextShape shape, std::size_t i) { return shape.width + shape.steps[i] * shape.note; }

void Spread(ContextShape shape, View contexts, View bias, std::size_t first_row, MutableView rows) {
  View context = contexts.subspan(first_row / shape.steps.size() * shape.size());
  std::size_t i = first_row % shape.steps.size();
  for (; !rows.empty(); rows = rows.subspan(shape.width)) {
    ForEachChunk(shape.width, [=](auto at) HWY_ATTR { at.Set(rows, at.Get(rows) + at.Get(bias) + at.Get(context)); });
    AddTo(context.subspan(NoteAt(shape, i), shape.note), rows);
    if (++i < shape.steps.size()) continue;
    i = 0;
    context = context.subspan(shape.size());
  }
}

void Gather(ContextShape shape, View d_rows, MutableView d_contexts) {
  std::ranges::fill(d_contexts, 0.0f);
  for (; !d_contexts.empty(); d_contexts = d_contexts.subspan(shape.size())) {
    for (std::size_t i = 0; i < shape.steps.size(); ++i, d_rows = d_rows.subspan(shape.width)) {
      AddTo(d_rows.first(shape.width), d_contexts);
      AddTo(d_rows.first(shape.note), d_contexts.subspan(NoteAt(shape, i)));
    }
  }
}

}  // namespace foresail::nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foresail::nn {

void AddContexts(const ContextShape& shape, View contexts, View bias, std::size_t first_row, MutableView rows) {
  FORESAIL_DISPATCH(Spread, shape, contexts, bias, first_row, rows);
}

void AddContextsBackward(const ContextShape& shape, View d_rows, MutableView d_contexts) {
  FORESAIL_DISPATCH(Gather, shape, d_rows, d_contexts);
}

}  // namespace foresail::nn
#endif
