#pragma once

namespace foresail {

// The greatest value in [low, high] of which `holds` is true, to a trillionth of that range. It must be true up to
// some point and false from there on.
double Bisect(double low, double high, const auto& holds) {
  for (int i = 0; i < 40; ++i) {
    const double middle = (low + high) / 2;
    (holds(middle) ? low : high) = middle;
  }
  return low;
}

}  // namespace foresail
