#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "promql/local_expr.h"
#include "remote_read/dialect.h"
#include "remote_read/grid_result.h"
#include "remote_read/sampler.h"

namespace foresail {

// Computes an expression on a grid as Prometheus would, from one input series at a time.
class Evaluator {
 public:
  // Keeps a reference to `expr`.
  Evaluator(const LocalExpr& expr, Dialect dialect, Duration lookback, const TimeGrid& grid, std::size_t max_series,
            bool count_terms = false);

  // `samples` ascend in time, and may be altered. Throws ReadError if the result grows too large.
  void Add(Labels labels, std::vector<Sample>& samples);

  GridResult Finish() &&;

 private:
  Labels ResultLabels(Labels labels) const;
  void Fold(GridResult::Values& row, std::span<const Point> points);

  const LocalExpr& expr_;
  Sampler sampler_;
  // Of the selector alone: a rate outlives its series by most of its range, and reads low meanwhile.
  Sampler presence_;
  bool count_terms_;
  GridResult result_;
  // For each row of a sum or mean, how many inputs it has at each instant.
  std::unordered_map<GridResult::Values*, std::vector<std::uint32_t>> counts_;
  std::vector<bool> present_;  // Of the current input. Only to count a rate's terms.
};

}  // namespace foresail
