#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "promql/local_expr.h"
#include "remote_read/dialect.h"
#include "remote_read/grid_result.h"
#include "remote_read/wire/sample.h"

namespace foresail {

// How far before an instant its samples can lie, inclusively.
Duration Reach(const LocalExpr& expr, Dialect dialect, Duration lookback);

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
  struct Point {
    std::int64_t index;
    double value;
  };

  void FindLatest(const std::vector<Sample>& samples, Duration reach);
  void FindPresence(const std::vector<Sample>& samples);
  void FindRates(std::vector<Sample>& samples);
  Labels ResultLabels(Labels labels) const;
  void Fold(const Labels& group);

  const LocalExpr& expr_;
  Dialect dialect_;
  Duration reach_;
  Duration lookback_;
  bool count_terms_;
  GridResult result_;
  std::map<Labels, std::vector<std::uint32_t>> counts_;  // For a sum or mean, of the inputs at each instant.
  // Of the current input. A point can be NaN, which spoils a sum as a missing point does not.
  std::vector<Point> points_;
  std::vector<bool>
      present_;  // At each instant, whether its selector alone would find it. Only to count a rate's terms.
  std::vector<std::size_t> resets_;
};

}  // namespace foresail
