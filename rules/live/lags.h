#pragma once

#include <string>
#include <vector>

#include "remote_read/source.h"

namespace foresail {

// How long before now a series of the load can be read in full. A rate that ends after its samples do reads low.
struct Lag {
  Duration whole{};      // For all of its terms.
  Duration earliest{};   // For those whose samples come first.
  bool stalled = false;  // No new sample has come when one was due.
  bool starved = false;  // Some terms are scraped too seldom for the range, and are missing at most instants.
};

// What the arrivals of one feed say of the lag, as of one evaluation. It never changes.
class FeedLags {
 public:
  struct Patience {
    Duration interval;  // Between two measurements.
    Duration keep_for;  // After a stall of this long, a series has ended.
  };

  FeedLags(Feed feed, Patience patience) : feed_(std::move(feed)), patience_(patience) {}

  FeedLags After(Timestamp now, std::vector<Arrivals> arrivals) const;

  // A series that has no arrivals of its own gets the least lag.
  Lag Of(const Labels& load) const;
  const Lag& least() const { return least_; }
  Duration greatest() const { return greatest_; }

  // For each group that is starved: the cause and the remedy.
  std::vector<std::string> SlowScrapes() const;

  const Feed& feed() const { return feed_; }

 private:
  struct Group {
    Arrivals arrivals;
    Duration spacing{};     // Zero until it is known.
    Timestamp advanced_at;  // When there last was a newer sample.
    // When the series that is furthest behind last got a sample, which shows that it is late and has not ended.
    std::optional<Timestamp> straggled_at;
    Duration straggle{};  // How late that was.
    Lag lag;
  };

  Group Follow(const Group* before, Arrivals arrivals, Timestamp now) const;
  Lag LagOf(const Group& group, Timestamp now) const;
  bool IsTooLong(Duration spacing) const;
  const Group* Find(const Labels& labels) const;

  Feed feed_;
  Patience patience_;
  Timestamp measured_at_;
  std::vector<Group> groups_;             // Sorted by labels.
  std::vector<std::string> label_names_;  // All that they have. A load may have more, from a join.
  Lag least_;
  Duration greatest_{};
  bool any_starved_ = false;
};

// The same for all of a load's feeds, of which the latest counts.
struct Lags {
  std::vector<FeedLags> feeds;

  Lag Of(const Labels& load) const;
  Lag Least() const;
  Duration Greatest() const;

  // A gauge keeps its last value, so it is only old. A rate with late samples reads low.
  bool AllowsReadingNow() const { return Greatest() == Duration{} || feeds.front().feed().range == Duration{}; }

  std::vector<std::string> SlowScrapes() const;
};

}  // namespace foresail
