#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "series/packed_block.h"
#include "series/series.h"
#include "series/time.h"

namespace foresail {

// The latest `capacity` steps of one series. Steps that were never set, or have been dropped, read as kGap. The last
// kExactSteps read as they were set; older ones, which only seasons and training look at, may be packed.
class History {
 public:
  static constexpr std::int64_t kExactSteps = 7 * PackedBlock::kSize;

  explicit History(std::int64_t capacity = 1);

  // A step past end() moves the history on; one too old for it is ignored. `value` is finite, or a gap.
  void Set(StepIndex step, float value);

  float At(StepIndex step) const {
    if (step < begin_ || step >= end_) return kGap;
    return step >= exact_begin_ ? exact_[ExactSlot(step)] : PackedAt(step);
  }

  // Fills `out` with the steps from `first` on.
  void Copy(StepIndex first, std::span<float> out) const;

  // Has the CPU fetch those steps meanwhile. In a fleet, a series' older steps are never in its cache.
  void Prefetch(StepIndex first, std::int64_t count) const;

  std::int64_t capacity() const { return capacity_; }
  StepIndex begin() const { return begin_; }
  StepIndex end() const { return end_; }
  // How many steps are not gaps.
  std::int64_t known() const { return known_; }

  void Persist(auto& archive) { archive(capacity_, exact_, packed_, exact_begin_, begin_, end_, known_); }

 private:
  // The allocator would round one long list up by a quarter.
  static constexpr std::int64_t kBlocksInPage = 4096 / sizeof(PackedBlock);
  using Page = std::vector<PackedBlock>;

  std::size_t ExactSlot(StepIndex step) const { return static_cast<std::size_t>(step) & (exact_.size() - 1); }
  std::int64_t PackedSlots() const { return (capacity_ - kExactSteps) / PackedBlock::kSize + 2; }
  std::size_t PackedSlot(StepIndex step) const;
  const PackedBlock& BlockIn(std::size_t slot) const { return packed_[slot / kBlocksInPage][slot % kBlocksInPage]; }
  void Pack(StepIndex step, const PackedBlock::Values& values);
  float PackedAt(StepIndex step) const;
  void StartAt(StepIndex step);
  void AppendGap();

  std::int64_t capacity_;
  std::vector<float> exact_;  // A ring of the steps from `exact_begin_` on. Its size is a power of two.
  std::vector<Page> packed_;  // A ring of those before. Empty if the other holds them all.
  StepIndex exact_begin_ = 0;
  StepIndex begin_ = 0;
  StepIndex end_ = 0;
  std::int64_t known_ = 0;
};

}  // namespace foresail
