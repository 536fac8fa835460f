#pragma once

#include <cstdint>
#include <random>
#include <span>

namespace foresail {

// Unlike the standard distributions, it gives the same numbers with every library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : bits_(seed) {}

  double Fraction() { return static_cast<double>(bits_() >> 11) * 0x1p-53; }  // In [0, 1).
  double Between(double least, double most) { return least + (most - least) * Fraction(); }
  std::size_t Below(std::size_t count) { return bits_() % count; }

  template <typename T>
  void Shuffle(std::span<T> values) {
    for (std::size_t left = values.size(); left > 1; --left) std::swap(values[left - 1], values[Below(left)]);
  }

 private:
  std::mt19937_64 bits_;
};

}  // namespace foresail
