#pragma once

#include <cstdint>
#include <random>

namespace foresail::placement {

// Unlike the standard distributions, it gives the same numbers with every library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : bits_(seed) {}

  double Fraction() { return static_cast<double>(bits_() >> 11) * 0x1p-53; }  // In [0, 1).
  double Between(double least, double most) { return least + (most - least) * Fraction(); }
  std::size_t Below(std::size_t count) { return bits_() % count; }

 private:
  std::mt19937_64 bits_;
};

}  // namespace foresail::placement
