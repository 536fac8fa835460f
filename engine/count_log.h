#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "scaling/cause.h"
#include "series/time.h"

namespace foresail {

// From `time` on, this count was exported, or none.
struct CountChange {
  Timestamp time;
  std::optional<int> count;
  std::string reason;

  void Persist(auto& archive) { archive(time, count, reason); }
};

// What one series has exported over the last day, and why. Copies are cheap, as they share what was written.
class CountLog {
 public:
  static constexpr Duration kSpan = std::chrono::days(1);

  // An evaluation has exported `change.count`, which expires after `keep_for`. It is an entry if it differs from the
  // last one, or if a cause out of the ordinary has begun or ended.
  void Note(const CountChange& change, Cause cause, Duration keep_for);

  // Oldest first, with the expiry of the last if no evaluation has renewed it by `now`. The first may be older than
  // kSpan.
  std::vector<CountChange> Read(Timestamp now, Duration keep_for) const;

  std::optional<int> last_count() const { return count_; }

  void Persist(auto& archive) { archive(blocks_, newest_, noted_, count_, unusual_cause_); }

 private:
  // Consecutive changes. Reasons are much alike, so they are kept compressed.
  struct Block {
    Timestamp first;
    std::uint64_t length = 0;
    std::string packed;

    Block With(const CountChange& change) const;
    std::vector<CountChange> Changes() const;

    void Persist(auto& archive) { archive(first, length, packed); }
  };

  std::optional<CountChange> Expiry(Timestamp now, Duration keep_for) const;
  void Append(const CountChange& change);

  std::shared_ptr<const std::vector<Block>> blocks_;  // Either may be null.
  std::shared_ptr<const Block> newest_;               // It is not full yet.
  Timestamp noted_;
  std::optional<int> count_;
  std::optional<Cause> unusual_cause_;
};

}  // namespace foresail
