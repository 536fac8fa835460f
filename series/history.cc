#include "series/history.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace foresail {
namespace {

constexpr std::int64_t kBlock = PackedBlock::kSize;
constexpr std::int64_t kLargestRing = History::kExactSteps + kBlock;

constexpr std::int64_t PlaceInBlock(StepIndex step) { return step & (kBlock - 1); }

}  // namespace

History::History(std::int64_t capacity)
    : capacity_(capacity),
      exact_(std::bit_ceil<std::size_t>(std::min(capacity, kLargestRing))),
      packed_(capacity > kLargestRing ? (capacity - kExactSteps) / kBlock + 2 : 0) {}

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
  packed_[PackedSlot(step)] = PackedBlock(values);
}

void History::Copy(StepIndex first, std::span<float> out) const {
  const StepIndex last = std::min(end_, first + std::ssize(out));
  if (first < begin_ || last < first + std::ssize(out)) std::fill(out.begin(), out.end(), kGap);
  PackedBlock::Values
      block;  // NOLINT(cppcoreguidelines-pro-type-member-init): zeroing it would take as long as filling it.
  for (StepIndex step = std::max(first, begin_); step < last;) {
    const bool is_packed = step < exact_begin_;
    if (is_packed) packed_[PackedSlot(step)].Unpack(block);
    const auto rest = is_packed ? std::span<const float>(block).subspan(PlaceInBlock(step))
                                : std::span(exact_).subspan(ExactSlot(step));
    const std::int64_t count = std::min(last - step, std::ssize(rest));
    std::copy_n(rest.begin(), count, &out[step - first]);
    step += count;
  }
}

std::size_t History::PackedSlot(StepIndex step) const {
  const std::int64_t slot = (step - PlaceInBlock(step)) / kBlock % std::ssize(packed_);
  return slot < 0 ? slot + std::ssize(packed_) : slot;
}

float History::PackedAt(StepIndex step) const {
  float value = kGap;
  Copy(step, {&value, 1});
  return value;
}

void History::StartAt(StepIndex step) {
  std::fill(exact_.begin(), exact_.end(), kGap);
  std::fill(packed_.begin(), packed_.end(), PackedBlock{});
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
    packed_[PackedSlot(exact_begin_)] = PackedBlock(values);
    exact_begin_ += kBlock;
  }
  exact_[ExactSlot(end_++)] = kGap;
}

}  // namespace foresail
