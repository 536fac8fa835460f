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

// The least and the greatest of the values other than 0, or zeros if there is none.
std::pair<float, float> RangeOf(const PackedBlock::Values& values) {
  float least = std::numeric_limits<float>::max();
  float greatest = std::numeric_limits<float>::lowest();
  for (const float value : values) {
    if (value == 0) continue;
    least = std::min(least, value);
    greatest = std::max(greatest, value);
  }
  return least <= greatest ? std::pair(least, greatest) : std::pair(0.0F, 0.0F);
}

std::int32_t BitsOf(float value) { return std::bit_cast<std::int32_t>(value); }

}  // namespace

PackedBlock::PackedBlock(const Values& values) {
  const auto [least, greatest] = RangeOf(values);
  least_ = least;
  const float even_spacing = greatest / kTopLevel - least / kTopLevel;
  spacing_ = least_ < 0 ? BitsOf(even_spacing) : (BitsOf(greatest) - BitsOf(least_)) / kTopLevel;
  const auto level_of = [&](float value) -> std::int32_t {
    if (spacing_ == 0) return 0;
    if (least_ > 0) return (BitsOf(value) - BitsOf(least_) + spacing_ / 2) / spacing_;
    return static_cast<std::int32_t>(std::lround((double{value} - least_) / even_spacing));
  };
  const auto code_of = [&](float value) {
    if (std::isnan(value)) return kGapCode;
    return value == 0 ? kZeroCode : kLeastCode + std::min(level_of(value), kTopLevel);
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
  const float least = least_;
  const auto spacing = static_cast<std::uint32_t>(spacing_);
  const auto unpack = [&](const auto& set_bits) {
#pragma GCC unroll 8
    for (std::size_t row = 0; row < kSize / kLanes; ++row) {
      const Words codes = (row < 4 ? low : rest) >> (row % 4 * kCodeBits) & kGreatestCode;
      const Words levels = codes - kLeastCode;
      Words bits;
      set_bits(levels, bits);
      // A gap's code less one has every bit set, which is a NaN, and that of a zero has none.
      const auto is_special = reinterpret_cast<Words>(reinterpret_cast<Ints>(levels) >> 31);
      bits = (is_special & (codes - 1)) | (~is_special & bits);
      std::memcpy(&out[row * kLanes], &bits, sizeof bits);
    }
  };
  if (least >= 0) [[likely]] {
    unpack([&](const Words& levels, Words& bits) { bits = std::bit_cast<std::uint32_t>(least) + levels * spacing; });
  } else {
    unpack([&](const Words& levels, Words& bits) {
      const Floats steps = __builtin_convertvector(reinterpret_cast<Ints>(levels), Floats);
      bits = reinterpret_cast<Words>(least + steps * std::bit_cast<float>(spacing));
    });
  }
}

}  // namespace foresail
