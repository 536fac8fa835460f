#pragma once

#include "inference/network/buffer.h"

namespace foresail::nn {

// y = gelu(x + bias) for each row of x, which saves the product before it a pass over its result.
// gelu(x) = x P(X < x) for a standard normal X: the form with erf, which is PyTorch's default.
void Gelu(View x, View bias, MutableView y);

// Turns dy into dx, in place.
void GeluBackward(View x, View bias, MutableView gradient);

}  // namespace foresail::nn
