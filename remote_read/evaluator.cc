#include "remote_read/evaluator.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace foresail {
namespace {

using Aggregation = LocalExpr::Aggregation;
using Function = LocalExpr::Function;

// The first instant of the grid that is not before `time`.
std::int64_t FirstIndexFrom(const TimeGrid& grid, Timestamp time) {
  return time <= grid.start ? 0 : StepsIn(time - grid.start, grid.step);
}

// What stretches the increase over `window` to the whole range from `start` to `end`. A series that stops well short
// of an edge is taken to go on for half a scrape interval, and no counter reaches back below zero.
double Extrapolation(std::span<const Sample> window, double increase, Timestamp start, Timestamp end, Dialect dialect) {
  const Duration span = window.back().time - window.front().time;
  const Duration longer_gap = std::max(window.front().time - start, end - window.back().time);
  // Nearly always neither limit applies, and the divisions below are most of the cost of reading history.
  if (longer_gap * (std::ssize(window) - 1) <= span && window.front().value >= increase) [[likely]] {
    return static_cast<double>((end - start).count()) / static_cast<double>(span.count());
  }
  const double sampled = Seconds(span);
  const double interval = sampled / static_cast<double>(window.size() - 1);
  const auto limited = [&](double gap) { return gap < interval * 1.1 ? gap : interval / 2; };
  const auto above_zero = [&](double gap) {
    const double first = window.front().value;
    return increase > 0 && first >= 0 ? std::min(gap, sampled * (first / increase)) : gap;
  };
  const double gap_before = Seconds(window.front().time - start);
  const double before =
      dialect.limits_reach_before_zero ? above_zero(limited(gap_before)) : limited(above_zero(gap_before));
  return (sampled + before + limited(Seconds(end - window.back().time))) / sampled;
}

}  // namespace

Duration Reach(const LocalExpr& expr, Dialect dialect, Duration lookback) {
  return (expr.function == Function::kNone ? lookback : expr.range) - Duration{dialect.left_open ? 1 : 0};
}

Evaluator::Evaluator(const LocalExpr& expr, Dialect dialect, Duration lookback, const TimeGrid& grid,
                     std::size_t max_series, bool count_terms)
    : expr_(expr),
      dialect_(dialect),
      reach_(Reach(expr, dialect, lookback)),
      lookback_(lookback),
      count_terms_(count_terms && expr.aggregation == Aggregation::kSum),
      result_(grid, max_series) {}

void Evaluator::Add(Labels labels, std::vector<Sample>& samples) {
  points_.clear();
  if (expr_.function == Function::kNone) {
    FindLatest(samples, reach_);
  } else {
    FindRates(samples);
  }
  if (!points_.empty()) Fold(ResultLabels(std::move(labels)));
}

void Evaluator::FindLatest(const std::vector<Sample>& samples, Duration reach) {
  if (samples.empty()) return;
  const TimeGrid grid = result_.grid();
  const std::int64_t end = std::min(grid.count, FirstIndexFrom(grid, samples.back().time + reach + Duration{1}));
  std::size_t latest = 0;
  for (std::int64_t i = FirstIndexFrom(grid, samples.front().time); i < end; ++i) {
    const Timestamp now = grid.At(i);
    while (latest + 1 < samples.size() && samples[latest + 1].time <= now) ++latest;
    const Sample& sample = samples[latest];
    if (sample.time >= now - reach && !IsStaleMarker(sample.value)) {
      points_.push_back({i, sample.value});
    }
  }
}

// A rate outlives its series by most of its range, and reads low meanwhile.
void Evaluator::FindPresence(const std::vector<Sample>& samples) {
  FindLatest(samples, lookback_);
  present_.assign(result_.grid().count, false);
  for (const Point& point : points_) present_[point.index] = true;
  points_.clear();
}

void Evaluator::FindRates(std::vector<Sample>& samples) {
  if (count_terms_) FindPresence(samples);
  std::erase_if(samples, [](const Sample& sample) { return IsStaleMarker(sample.value); });
  if (samples.size() < 2) return;
  resets_.clear();  // The last sample before each.
  for (std::size_t i = 0; i + 1 < samples.size(); ++i) {
    if (samples[i + 1].value < samples[i].value) resets_.push_back(i);
  }
  resets_.push_back(samples.size());  // Ends every search below.

  const TimeGrid grid = result_.grid();
  const double per_unit = expr_.function == Function::kRate ? 1 / Seconds(expr_.range) : 1;
  const std::int64_t end = std::min(grid.count, FirstIndexFrom(grid, samples.back().time + reach_));
  std::size_t first = 0;
  std::size_t last = 0;
  std::size_t first_reset = 0;
  for (std::int64_t i = FirstIndexFrom(grid, samples.front().time); i < end; ++i) {
    const Timestamp now = grid.At(i);
    while (last + 1 < samples.size() && samples[last + 1].time <= now) ++last;
    while (first < last && samples[first].time < now - reach_) ++first;
    if (first == last) continue;

    double increase = samples[last].value - samples[first].value;
    while (resets_[first_reset] < first) ++first_reset;
    for (std::size_t reset = first_reset; resets_[reset] < last; ++reset) increase += samples[resets_[reset]].value;
    const auto window = std::span(samples).subspan(first, last - first + 1);
    points_.push_back({i, increase * per_unit * Extrapolation(window, increase, now - expr_.range, now, dialect_)});
  }
}

Labels Evaluator::ResultLabels(Labels labels) const {
  if (expr_.function != Function::kNone) labels.Set(kMetricNameLabel, "");
  if (expr_.aggregation == Aggregation::kNone) return labels;
  return expr_.grouping.Of(std::move(labels));
}

void Evaluator::Fold(const Labels& group) {
  GridResult::Values& row = result_.Row(group);
  const std::span<double> values = row.values;
  if (count_terms_) {
    row.terms.resize(values.size());
    for (const Point& point : points_) row.terms[point.index] += present_.empty() || present_[point.index] ? 1 : 0;
  }
  switch (expr_.aggregation) {
    case Aggregation::kNone:
      for (const auto& [i, value] : points_) values[i] = value;
      break;
    case Aggregation::kMin:
      for (const auto& [i, value] : points_) values[i] = std::isnan(values[i]) ? value : std::min(values[i], value);
      break;
    case Aggregation::kMax:
      for (const auto& [i, value] : points_) values[i] = std::isnan(values[i]) ? value : std::max(values[i], value);
      break;
    case Aggregation::kSum:
    case Aggregation::kAvg: {
      std::vector<std::uint32_t>& counts = counts_.try_emplace(group, values.size()).first->second;
      for (const auto& [i, value] : points_) values[i] = counts[i]++ == 0 ? value : values[i] + value;
    }
  }
}

GridResult Evaluator::Finish() && {
  if (expr_.aggregation == Aggregation::kAvg) {
    for (const auto& [group, counts] : counts_) {
      const std::span<double> values = result_.Row(group).values;
      for (std::size_t i = 0; i < values.size(); ++i) values[i] /= std::max(counts[i], 1U);
    }
  }
  return std::move(result_);
}

}  // namespace foresail
