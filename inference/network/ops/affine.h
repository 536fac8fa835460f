#pragma once

#include <array>
#include <cstddef>
#include <memory>

#include "inference/network/buffer.h"

namespace foresail::nn {

// y = x matrix + bias, from [rows, inputs] to [rows, outputs], for any number of rows. The bias may be empty.
//
// Where oneDNN can generate a kernel for the very shape, that beats SetProduct and adds the bias for nothing. Kernels
// take memory, so they are made only for a few multiples of 64 rows, and SetProduct does the rows left over. They read
// the weights in place, so nothing goes stale when those change.
class Affine {
 public:
  Affine(std::size_t inputs, std::size_t outputs);
  Affine(Affine&& other) noexcept;
  Affine& operator=(Affine&& other) noexcept;
  ~Affine();

  void Apply(View x, View matrix, View bias, MutableView y);

 private:
  class Kernel;
  static constexpr std::size_t kRowStep = 64;
  using Kernels = std::array<std::unique_ptr<Kernel>, 8>;  // For 1, 2, ... times kRowStep rows, made when first needed.

  std::size_t inputs_;
  std::size_t outputs_;
  Kernels with_bias_;
  Kernels without_bias_;
};

}  // namespace foresail::nn
