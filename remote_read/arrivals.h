#pragma once

#include <map>
#include <span>
#include <vector>

#include "remote_read/source.h"
#include "remote_read/wire/sample.h"

// The two ways to answer an ArrivalsQuery.
namespace foresail {

// From raw samples, one stored series at a time.
class ArrivalsTally {
 public:
  // Keeps a reference to `query`.
  ArrivalsTally(const ArrivalsQuery& query, Duration lookback) : query_(query), first_(query.now - lookback) {}

  // Earlier samples do not count.
  Timestamp first() const { return first_; }

  // `samples` ascend in time. Throws ReadError if there are too many groups.
  void Add(Labels labels, std::span<const Sample> samples);

  void Clear() { groups_.clear(); }
  std::vector<Arrivals> Finish() &&;

 private:
  const ArrivalsQuery& query_;
  Timestamp first_;
  std::map<Labels, Arrivals> groups_;
  std::vector<Duration> gaps_;  // Of one series.
};

// By one query to the server, and its answer.
Query AskForArrivals(const ArrivalsQuery& query, Duration lookback, bool with_slowest);
std::vector<Arrivals> ArrivalsIn(std::vector<GridSeries> answer);

}  // namespace foresail
