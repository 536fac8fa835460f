#include "engine/count_log.h"

#include <snappy.h>

#include <algorithm>

#include "io/archive.h"

namespace foresail {
namespace {

constexpr int kChangesInBlock = 24;
constexpr std::size_t kMostBlocks = 256;  // Enough for a change every 15 s.

// These take turns all day at one count.
constexpr bool IsOrdinary(Cause cause) {
  using enum Cause;
  constexpr std::array kOrdinary{kLiveLoad, kForecast, kMin, kHold, kSteady, kFloor, kScaleDownLimit};
  return std::ranges::find(kOrdinary, cause) != kOrdinary.end();
}

std::string Pack(const std::vector<CountChange>& changes) {
  const std::string bytes = ToBytes(changes);
  std::string packed;
  snappy::Compress(bytes.data(), bytes.size(), &packed);
  packed.shrink_to_fit();
  return packed;
}

std::vector<CountChange> Unpack(const std::string& packed) {
  std::string bytes;
  std::vector<CountChange> changes;
  if (snappy::Uncompress(packed.data(), packed.size(), &bytes)) FromBytes(std::move(bytes), changes);
  return changes;
}

}  // namespace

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
    for (const Block& block : *blocks_) std::ranges::move(Unpack(block.packed), std::back_inserter(changes));
  }
  std::ranges::move(Linked(), std::back_inserter(changes));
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
  newest_ = std::make_shared<const Link>(Link{change, newest_, newest_ ? newest_->length + 1 : 1});
  if (newest_->length < kChangesInBlock) return;
  const std::vector<CountChange> changes = Linked();
  std::vector<Block> blocks = blocks_ ? *blocks_ : std::vector<Block>{};
  blocks.push_back({changes.front().time, Pack(changes)});
  while (blocks.size() > kMostBlocks || (blocks.size() > 1 && blocks[1].first < change.time - kSpan)) {
    blocks.erase(blocks.begin());
  }
  blocks_ = std::make_shared<const std::vector<Block>>(std::move(blocks));
  newest_.reset();
}

std::vector<CountChange> CountLog::Linked() const {
  std::vector<CountChange> changes;
  for (const Link* link = newest_.get(); link; link = link->older.get()) changes.push_back(link->change);
  std::ranges::reverse(changes);
  return changes;
}

}  // namespace foresail
