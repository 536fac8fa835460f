#pragma once

#include <cstddef>
#include <span>

#include "inference/network/buffer.h"

namespace foresail::nn {

// A sample has a row of `width` for each of `steps`. Its context is what all those rows are told, [width], and then a
// note for each step that it may have, [possible_steps, note]. A note goes to the start of its step's row.
struct ContextShape {
  std::size_t width;
  std::size_t note;
  std::size_t possible_steps;
  std::span<const int> steps;

  std::size_t size() const { return width + possible_steps * note; }
};

// Adds `bias` and their contexts to `rows`, which are those of the batch from `first_row` on.
void AddContexts(const ContextShape& shape, View contexts, View bias, std::size_t first_row, MutableView rows);

// For the rows of a whole batch. Overwrites `d_contexts`.
void AddContextsBackward(const ContextShape& shape, View d_rows, MutableView d_contexts);

}  // namespace foresail::nn
