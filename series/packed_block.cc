#include "series/packed_block.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "series/series.h"
#include "series/vectorised.h"

namespace foresail {
namespace {

constexpr std::int32_t kGapCode = 0;
constexpr std::int32_t kZeroCode = 1;
constexpr std::int32_t kLeastCode = 2;
constexpr std::int32_t kTopLevel = 255 - kLeastCode;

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
  std::transform(values.begin(), values.end(), codes_.begin(), [&](float value) {
    if (std::isnan(value)) return kGapCode;
    if (value <= 0) return kZeroCode;
    return kLeastCode + std::min((std::bit_cast<std::int32_t>(value) - least_bits_ + divisor / 2) / divisor, kTopLevel);
  });
}

// All at once, as a loop of a fixed length with no branch is quicker than one over a part.
FORESAIL_VECTORISED void PackedBlock::Unpack(std::span<float, kSize> out) const {
  const std::int32_t per_level = bits_per_level_;
  const std::int32_t least = least_bits_;
  const float lift = lift_;
#pragma omp simd
  for (std::size_t i = 0; i < kSize; ++i) {
    const std::int32_t code = codes_[i];
    const std::int32_t level = code < kLeastCode ? 0 : least + (code - kLeastCode) * per_level;
    out[i] = std::bit_cast<float>(level | (code == kGapCode ? std::bit_cast<std::int32_t>(kGap) : 0)) - lift;
  }
}

}  // namespace foresail
