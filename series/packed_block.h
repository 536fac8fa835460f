#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace foresail {

// Finite values or gaps, in six bits each. The levels lie between the block's own least and greatest value, and evenly
// in the bits of a float, which is nearly in proportion: a value is off by 0.82% for each doubling between those two,
// at most. If any is negative, they are evenly spaced. Zeros, gaps and a constant are exact.
class PackedBlock {
 public:
  static constexpr std::int64_t kSize = 64;
  using Values = std::array<float, kSize>;

  PackedBlock() = default;  // All gaps.
  explicit PackedBlock(const Values& values);

  void Unpack(std::span<float, kSize> out) const;

  void Persist(auto& archive) { archive(low_bits_, high_bits_, least_, spacing_); }

 private:
  static constexpr std::size_t kLanes = 8;

  // Value i is in lane i % kLanes, so that a vector unpacks neighbours. A lane's 48 bits are in two parts.
  std::array<std::uint32_t, kLanes> low_bits_{};
  std::array<std::uint16_t, kLanes> high_bits_{};
  float least_ = 0;
  std::int32_t spacing_ = 0;  // What a level adds to a float's bits. If `least_` is negative, to its value, as a float.
};

}  // namespace foresail
