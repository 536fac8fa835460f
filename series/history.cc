#include "series/history.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace foresail {
namespace {

constexpr std::int64_t kBlock = PackedBlock::kSize;
constexpr std::int64_t kLargestRing = History::kExactSteps + kBlock;

constexpr std::int64_t PlaceInBlock(StepIndex step) { return step & (kBlock - 1); }

}  // namespace

History::History(std::int64_t capacity)
    : capacity_(capacity), exact_(std::bit_ceil<std::size_t>(std::min(capacity, kLargestRing))) {
  if (capacity <= kLargestRing) return;
  packed_.assign(PackedSlots() / kBlocksInPage, Page(kBlocksInPage));
  if (const std::int64_t rest = PackedSlots() % kBlocksInPage; rest > 0) packed_.emplace_back(rest);
}

void History::Set(StepIndex step, float value) {
  if (begin_ == end_ || step - end_ >= capacity_) StartAt(step);
  while (end_ <= step) AppendGap();
  begin_ = std::max(std::min(begin_, step), end_ - capacity_);
  if (step < begin_) return;
  known_ += static_cast<int>(std::isnan(At(step))) - static_cast<int>(std::isnan(value));
  if (step >= exact_begin_) {
    exact_[ExactSlot(step)] = value;
    return;
  }
  PackedBlock::Values values{};
  Copy(step - PlaceInBlock(step), values);
  values[PlaceInBlock(step)] = value;
  Pack(step, values);
}

void History::Copy(StepIndex first, std::span<float> out) const {
  const StepIndex last = std::min(end_, first + std::ssize(out));
  if (first < begin_ || last < first + std::ssize(out)) std::fill(out.begin(), out.end(), kGap);
  StepIndex step = std::max(first, begin_);
  const auto take = [&](std::span<const float> values, StepIndex end) {
    const std::int64_t count = std::min(end - step, std::ssize(values));
    std::copy_n(values.begin(), count, &out[step - first]);
    step += count;
  };
  const StepIndex packed_end = std::min(last, exact_begin_);
  while (step < packed_end) {
    // Most stretches lie within two blocks, and one copy of them is quicker than two of lengths that vary.
    alignas(64) std::array<float, 2 * kBlock> two;  // NOLINT(cppcoreguidelines-pro-type-member-init): zeroing is slow.
    const std::size_t slot = PackedSlot(step);
    BlockIn(slot).Unpack(std::span(two).first<kBlock>());
    if (PlaceInBlock(step) + packed_end - step > kBlock)
      BlockIn(std::cmp_equal(slot + 1, PackedSlots()) ? 0 : slot + 1).Unpack(std::span(two).last<kBlock>());
    take(std::span(two).subspan(PlaceInBlock(step)), packed_end);
  }
  while (step < last) take(std::span(exact_).subspan(ExactSlot(step)), last);
}

void History::Prefetch(StepIndex first, std::int64_t count) const {
  if (packed_.empty() || first >= exact_begin_) return;
  const std::size_t slot = PackedSlot(first);
  const std::size_t end = std::min<std::size_t>(slot + (PlaceInBlock(first) + count) / kBlock + 2, PackedSlots());
  for (std::size_t i = slot; i < end; ++i) __builtin_prefetch(&BlockIn(i));
}

std::size_t History::PackedSlot(StepIndex step) const {
  const std::int64_t slot = (step - PlaceInBlock(step)) / kBlock % PackedSlots();
  return slot < 0 ? slot + PackedSlots() : slot;
}

void History::Pack(StepIndex step, const PackedBlock::Values& values) {
  const std::size_t slot = PackedSlot(step);
  packed_[slot / kBlocksInPage][slot % kBlocksInPage] = PackedBlock(values);
}

float History::PackedAt(StepIndex step) const {
  float value = kGap;
  Copy(step, {&value, 1});
  return value;
}

void History::StartAt(StepIndex step) {
  std::fill(exact_.begin(), exact_.end(), kGap);
  for (Page& page : packed_) std::ranges::fill(page, PackedBlock{});
  exact_begin_ = packed_.empty() ? step - capacity_ : step - PlaceInBlock(step) - kExactSteps;
  begin_ = end_ = step;
  known_ = 0;
}

void History::AppendGap() {
  if (end_ - begin_ == capacity_) {
    known_ -= static_cast<int>(!std::isnan(At(begin_)));
    ++begin_;
  }
  if (!packed_.empty() && end_ - exact_begin_ == kLargestRing) {
    PackedBlock::Values values{};
    Copy(exact_begin_, values);
    Pack(exact_begin_, values);
    exact_begin_ += kBlock;
  }
  exact_[ExactSlot(end_++)] = kGap;
}

}  // namespace foresail
