#include "series/packed_block.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "series/series.h"
#include "series/vectorised.h"

namespace foresail {
namespace {

constexpr std::int32_t kGapCode = 0;
constexpr std::int32_t kZeroCode = 1;
constexpr std::int32_t kLeastCode = 2;
constexpr int kCodeBits = 6;
constexpr std::int32_t kGreatestCode = (1 << kCodeBits) - 1;
constexpr std::int32_t kTopLevel = kGreatestCode - kLeastCode;

// The least and the greatest of the values above `floor`, or `floor` if there is none.
std::pair<float, float> RangeAbove(float floor, const PackedBlock::Values& values) {
  float least = std::numeric_limits<float>::max();
  float greatest = floor;
  for (const float value : values) {
    if (value > floor) least = std::min(least, value);
    greatest = std::max(greatest, value);
  }
  return {std::min(least, greatest), greatest};
}

}  // namespace

PackedBlock::PackedBlock(Values values) {
  if (std::any_of(values.begin(), values.end(), [](float value) { return value < 0; })) {
    const auto [least, greatest] = RangeAbove(std::numeric_limits<float>::lowest(), values);
    lift_ = (greatest - least) - least;  // Then they span one doubling.
    for (float& value : values) value += lift_;
  }
  const auto [least, greatest] = RangeAbove(0, values);
  least_bits_ = std::bit_cast<std::int32_t>(least);
  bits_per_level_ = (std::bit_cast<std::int32_t>(greatest) - least_bits_) / kTopLevel;
  const std::int32_t divisor = std::max(bits_per_level_, 1);
  const auto code_of = [&](float value) {
    if (std::isnan(value)) return kGapCode;
    if (value <= 0) return kZeroCode;
    return kLeastCode + std::min((std::bit_cast<std::int32_t>(value) - least_bits_ + divisor / 2) / divisor, kTopLevel);
  };
  for (std::size_t lane = 0; lane < kLanes; ++lane) {
    std::uint64_t bits = 0;
    for (std::size_t i = lane; i < kSize; i += kLanes)
      bits |= static_cast<std::uint64_t>(code_of(values[i])) << (i / kLanes * kCodeBits);
    low_bits_[lane] = static_cast<std::uint32_t>(bits);
    high_bits_[lane] = static_cast<std::uint16_t>(bits >> 32);
  }
}

// All at once, as a loop of a fixed length with no branch is quicker than one over a part.
FORESAIL_VECTORISED void PackedBlock::Unpack(std::span<float, kSize> out) const {
  using Words = std::uint32_t __attribute__((vector_size(sizeof low_bits_)));
  using Ints = std::int32_t __attribute__((vector_size(sizeof low_bits_)));
  using Halves = std::uint16_t __attribute__((vector_size(sizeof high_bits_)));
  using Floats = float __attribute__((vector_size(sizeof low_bits_)));
  Words low;
  Halves high;
  std::memcpy(&low, &low_bits_, sizeof low);
  std::memcpy(&high, &high_bits_, sizeof high);
  const Words rest = low >> 24 | __builtin_convertvector(high, Words) << 8;
  const auto per_level = static_cast<std::uint32_t>(bits_per_level_);
  const std::uint32_t of_code_0 = least_bits_ - kLeastCode * per_level;
  const float lift = lift_;
#pragma GCC unroll 8
  for (std::size_t row = 0; row < kSize / kLanes; ++row) {
    const Words codes = (row < 4 ? low : rest) >> (row % 4 * kCodeBits) & kGreatestCode;
    // A gap's code less one has every bit set, which is a NaN, and that of a zero has none.
    const auto is_special = reinterpret_cast<Words>(reinterpret_cast<Ints>(codes - kLeastCode) >> 31);
    const Words bits = (is_special & (codes - 1)) | (~is_special & (of_code_0 + codes * per_level));
    const Floats values = reinterpret_cast<Floats>(bits) - lift;
    std::memcpy(&out[row * kLanes], &values, sizeof values);
  }
}

}  // namespace foresail
