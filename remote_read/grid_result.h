#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <vector>

#include "remote_read/source.h"

namespace foresail {

// The series of a read, or of one slice of it, while they are gathered.
class GridResult {
 public:
  GridResult(const TimeGrid& grid, std::size_t max_series) : grid_(grid), max_series_(max_series) {}

  struct Values {
    std::vector<double> values;  // They start as gaps.
    std::vector<float> terms;    // Empty until someone counts them.
  };

  // One series. Throws ReadError if a new one would pass a limit.
  Values& Row(Labels labels);

  void ForEachRow(const auto& visit) {
    for (auto& [labels, row] : rows_) visit(row);
  }

  // Takes in a result whose grid is a part of ours.
  void Merge(const GridResult& slice);

  // In order of their labels, less those that are all gaps.
  std::vector<GridSeries> Series() &&;

  const TimeGrid& grid() const { return grid_; }
  bool empty() const { return rows_.empty(); }

 private:
  TimeGrid grid_;
  std::size_t max_series_;
  std::map<Labels, Values> rows_;
};

// Throws ReadError if `count` is over the limit.
void CheckSeriesCount(std::size_t count, std::size_t max_series);

// Answers `query` from consecutive slices of its grid, each of `max_count` instants at most.
std::vector<GridSeries> ReadInSlices(const Query& query, std::int64_t max_count,
                                     const std::function<GridResult(const TimeGrid&)>& read_slice);

}  // namespace foresail
