#include "remote_read/evaluator.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "remote_read/join/vector.h"

namespace foresail {
namespace {

using Aggregation = LocalExpr::Aggregation;

}  // namespace

Evaluator::Evaluator(const LocalExpr& expr, Dialect dialect, Duration lookback, const TimeGrid& grid,
                     std::size_t max_series, bool count_terms)
    : expr_(expr),
      sampler_(expr, dialect, lookback, grid),
      presence_({}, dialect, lookback, grid),
      count_terms_(count_terms && expr.aggregation == Aggregation::kSum),
      result_(grid, max_series) {}

void Evaluator::Add(Labels labels, std::vector<Sample>& samples) {
  if (count_terms_ && expr_.function != RangeFunction::kNone) {
    present_.assign(result_.grid().count, false);
    for (const Point& point : presence_.PointsOf(samples)) present_[point.index] = true;
  }
  const std::span<const Point> points = sampler_.PointsOf(samples);
  if (!points.empty()) Fold(result_.Row(ResultLabels(std::move(labels))), points);
}

Labels Evaluator::ResultLabels(Labels labels) const {
  if (!expr_.arithmetic.empty()) labels = WithoutName(std::move(labels));
  if (!expr_.KeepsName()) labels.Set(kMetricNameLabel, "");
  if (expr_.aggregation == Aggregation::kNone) return labels;
  return expr_.grouping.Of(std::move(labels));
}

void Evaluator::Fold(GridResult::Values& row, std::span<const Point> points) {
  const std::span<double> values = row.values;
  if (count_terms_) {
    row.terms.resize(values.size());
    for (const Point& point : points) row.terms[point.index] += present_.empty() || present_[point.index] ? 1 : 0;
  }
  switch (expr_.aggregation) {
    case Aggregation::kNone:
      for (const auto& [i, value] : points) values[i] = value;
      break;
    case Aggregation::kMin:
      for (const auto& [i, value] : points) values[i] = std::isnan(values[i]) ? value : std::min(values[i], value);
      break;
    case Aggregation::kMax:
      for (const auto& [i, value] : points) values[i] = std::isnan(values[i]) ? value : std::max(values[i], value);
      break;
    case Aggregation::kSum:
    case Aggregation::kAvg: {
      std::vector<std::uint32_t>& counts = counts_.try_emplace(&row, values.size()).first->second;
      for (const auto& [i, value] : points) values[i] = counts[i]++ == 0 ? value : values[i] + value;
    }
  }
}

GridResult Evaluator::Finish() && {
  if (expr_.aggregation == Aggregation::kAvg) {
    for (const auto& [row, counts] : counts_) {
      const std::span<double> values = row->values;
      for (std::size_t i = 0; i < values.size(); ++i) values[i] /= std::max(counts[i], 1U);
    }
  }
  result_.ForEachRow([&](GridResult::Values& row) { expr_.arithmetic.Apply(row.values); });
  return std::move(result_);
}

}  // namespace foresail
