#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace foresail {

// Finite values or gaps, in a byte each. The levels lie between the block's own least and greatest value, and evenly in
// the bits of a float, which is nearly in proportion: a value is off by 0.2% for each doubling between those two, at
// most. Zeros, gaps and a constant are exact.
class PackedBlock {
 public:
  static constexpr std::int64_t kSize = 64;
  using Values = std::array<float, kSize>;

  PackedBlock() = default;  // All gaps.
  explicit PackedBlock(Values values);

  void Unpack(std::span<float, kSize> out) const;

  void Persist(auto& archive) { archive(codes_, least_bits_, bits_per_level_, lift_); }

 private:
  std::array<std::uint8_t, kSize> codes_{};
  std::int32_t least_bits_ = 0;
  std::int32_t bits_per_level_ = 0;
  float lift_ = 0;  // Added to all, if any is negative.
};

}  // namespace foresail
