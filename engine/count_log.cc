#include "engine/count_log.h"

#include <snappy.h>

#include <algorithm>

#include "io/archive.h"

namespace foresail {
namespace {

constexpr std::uint64_t kChangesInBlock = 24;
constexpr std::size_t kMostBlocks = 256;  // Enough for a change every 15 s.

// These take turns all day at one count.
constexpr bool IsOrdinary(Cause cause) {
  using enum Cause;
  constexpr std::array kOrdinary{kLiveLoad, kForecast, kMin, kHold, kSteady, kFloor, kScaleDownLimit};
  return std::ranges::find(kOrdinary, cause) != kOrdinary.end();
}

std::string Uncompressed(const std::string& packed) {
  std::string bytes;
  return snappy::Uncompress(packed.data(), packed.size(), &bytes) ? bytes : "";
}

}  // namespace

CountLog::Block CountLog::Block::With(const CountChange& change) const {
  const std::string bytes = Uncompressed(packed) + ToBytes(change);
  Block longer{length == 0 ? change.time : first, length + 1};
  snappy::Compress(bytes.data(), bytes.size(), &longer.packed);
  longer.packed.shrink_to_fit();
  return longer;
}

std::vector<CountChange> CountLog::Block::Changes() const {
  std::vector<CountChange> changes;
  FromBytes(ToBytes(length) + Uncompressed(packed), changes);  // A list is saved as its length and then its items.
  return changes;
}

void CountLog::Note(const CountChange& change, Cause cause, Duration keep_for) {
  if (const std::optional<CountChange> expiry = Expiry(change.time, keep_for)) Append(*expiry);
  const std::optional<Cause> unusual = change.count && !IsOrdinary(cause) ? std::optional(cause) : std::nullopt;
  if (change.count != count_ || (count_ && unusual != unusual_cause_)) Append(change);
  unusual_cause_ = unusual;
  noted_ = change.time;
}

std::vector<CountChange> CountLog::Read(Timestamp now, Duration keep_for) const {
  std::vector<CountChange> changes;
  if (blocks_) {
    for (const Block& block : *blocks_) std::ranges::move(block.Changes(), std::back_inserter(changes));
  }
  if (newest_) std::ranges::move(newest_->Changes(), std::back_inserter(changes));
  if (const std::optional<CountChange> expiry = Expiry(now, keep_for)) changes.push_back(*expiry);
  const auto recent = std::ranges::find_if(changes, [&](const CountChange& one) { return one.time > now - kSpan; });
  if (recent != changes.begin()) changes.erase(changes.begin(), std::prev(recent));
  return changes;
}

std::optional<CountChange> CountLog::Expiry(Timestamp now, Duration keep_for) const {
  if (!count_ || now <= noted_ + keep_for) return std::nullopt;
  return CountChange{noted_ + keep_for, std::nullopt,
                     "No recommendation, because Foresail was stopped or its evaluations did not run."};
}

void CountLog::Append(const CountChange& change) {
  count_ = change.count;
  newest_ = std::make_shared<const Block>(newest_ ? newest_->With(change) : Block().With(change));
  if (newest_->length < kChangesInBlock) return;
  std::vector<Block> blocks = blocks_ ? *blocks_ : std::vector<Block>{};
  blocks.push_back(*newest_);
  while (blocks.size() > kMostBlocks || (blocks.size() > 1 && blocks[1].first < change.time - kSpan)) {
    blocks.erase(blocks.begin());
  }
  blocks_ = std::make_shared<const std::vector<Block>>(std::move(blocks));
  newest_.reset();
}

}  // namespace foresail
