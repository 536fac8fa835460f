#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "promql/sampling.h"
#include "remote_read/dialect.h"
#include "remote_read/wire/sample.h"

namespace foresail {

// A value at one instant of a grid. It can be NaN, which spoils a sum as a missing point does not.
struct Point {
  std::int64_t index;
  double value;
};

// Computes a selector, or a function of its range, on a grid as Prometheus would, for one stored series at a time.
class Sampler {
 public:
  Sampler(const Sampling& sampling, Dialect dialect, Duration lookback, const TimeGrid& grid);

  // The times of the samples that can matter, both included.
  Timestamp first() const { return grid_.start - reach_; }
  Timestamp last() const { return grid_.Last(); }

  // `samples` ascend in time. A function of a range removes their stale markers. Valid until the next call.
  std::span<const Point> PointsOf(std::vector<Sample>& samples);

 private:
  void FindLatest(std::span<const Sample> samples);
  void FindRates(std::span<const Sample> samples);
  void FindOverTime(std::span<const Sample> samples);
  void ForEachWindow(std::span<const Sample> samples, const auto& visit) const;

  RangeFunction function_;
  Duration range_;
  Dialect dialect_;
  Duration reach_;  // How far before an instant its samples can lie, inclusively.
  TimeGrid grid_;   // Moved back by the offset.
  std::vector<Point> points_;
  std::vector<std::size_t> resets_;
};

}  // namespace foresail
