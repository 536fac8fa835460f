#pragma once

#include "inference/network/buffer.h"

namespace foresail::nn {

// y += x.
void Add(View x, MutableView y);

// Adds `row` to each row of y, which is [rows, row.size()].
void AddToRows(View row, MutableView y);

// Its gradient: adds each row of dy to `d_row`.
void AddRows(View dy, MutableView d_row);

// Add and AddToRows in one pass.
void AddWithBias(View x, View bias, MutableView y);

float SumOfSquares(View x);

}  // namespace foresail::nn
