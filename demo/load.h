#pragma once

#include <optional>
#include <vector>

#include "io/trace/trace.h"
#include "series/time.h"

namespace foresail::demo {

using Samples = std::vector<Trace::Sample>;

inline constexpr Duration kHistory = std::chrono::days{14};

// A recorded load, split at a moment that plays the part of now. Times are offsets from that moment.
class Load {
 public:
  // Keeps `live` of the end for the time after now, or a quarter if the recording is short, and kHistory before it.
  // Throws InputError if the samples cannot stand for a rate of requests.
  Load(Samples samples, Duration live);

  // Requests per second, or nothing in a gap. The part after now plays in a loop.
  std::optional<double> RateAt(Duration offset) const;

  // The offset of the first sample.
  Duration Beginning() const { return samples_.front().time - now_; }

  // A round load for one replica, such that the busiest times take 10 to 25 replicas.
  double Target() const;

 private:
  Samples samples_;
  Timestamp now_;
  Duration live_{};
  Duration longest_hold_{};
};

}  // namespace foresail::demo
