#include "remote_read/sampler.h"

#include <algorithm>
#include <cmath>

namespace foresail {
namespace {

using enum RangeFunction;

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

double OverTime(RangeFunction function, std::span<const Sample> window) {
  if (function == kCount) return static_cast<double>(window.size());
  if (function == kLast) return window.back().value;
  double result = window.front().value;
  for (const auto& [time, value] : window.subspan(1)) {
    result = function == kSum ? result + value : function == kMin ? std::fmin(result, value) : std::fmax(result, value);
  }
  return result;
}

}  // namespace

Sampler::Sampler(const Sampling& sampling, Dialect dialect, Duration lookback, const TimeGrid& grid)
    : function_(sampling.function),
      range_(sampling.range),
      dialect_(dialect),
      reach_((function_ == kNone ? lookback : range_) - Duration{dialect.left_open ? 1 : 0}),
      grid_{grid.start - sampling.offset, grid.step, grid.count} {}

std::span<const Point> Sampler::PointsOf(std::vector<Sample>& samples) {
  points_.clear();
  if (function_ != kNone) std::erase_if(samples, [](const Sample& sample) { return IsStaleMarker(sample.value); });
  if (function_ == kNone) {
    FindLatest(samples);
  } else if (function_ == kRate || function_ == kIncrease) {
    FindRates(samples);
  } else {
    FindOverTime(samples);
  }
  return points_;
}

// Visits each instant that has samples within reach, with the places of the first and the last of them.
void Sampler::ForEachWindow(std::span<const Sample> samples, const auto& visit) const {
  if (samples.empty()) return;
  const std::int64_t end = std::min(grid_.count, FirstIndexFrom(grid_, samples.back().time + reach_ + Duration{1}));
  std::size_t first = 0;
  std::size_t last = 0;
  for (std::int64_t i = FirstIndexFrom(grid_, samples.front().time); i < end; ++i) {
    const Timestamp now = grid_.At(i);
    while (last + 1 < samples.size() && samples[last + 1].time <= now) ++last;
    while (first < last && samples[first].time < now - reach_) ++first;
    if (samples[last].time >= now - reach_) visit(i, first, last);
  }
}

void Sampler::FindLatest(std::span<const Sample> samples) {
  ForEachWindow(samples, [&](std::int64_t i, std::size_t /*first*/, std::size_t last) {
    if (!IsStaleMarker(samples[last].value)) points_.push_back({i, samples[last].value});
  });
}

void Sampler::FindOverTime(std::span<const Sample> samples) {
  ForEachWindow(samples, [&](std::int64_t i, std::size_t first, std::size_t last) {
    points_.push_back({i, OverTime(function_, samples.subspan(first, last - first + 1))});
  });
}

void Sampler::FindRates(std::span<const Sample> samples) {
  resets_.clear();  // The last sample before each.
  for (std::size_t i = 0; i + 1 < samples.size(); ++i) {
    if (samples[i + 1].value < samples[i].value) resets_.push_back(i);
  }
  resets_.push_back(samples.size());  // Ends every search below.

  const double per_unit = function_ == kRate ? 1 / Seconds(range_) : 1;
  std::size_t first_reset = 0;
  ForEachWindow(samples, [&](std::int64_t i, std::size_t first, std::size_t last) {
    if (first == last) return;
    double increase = samples[last].value - samples[first].value;
    while (resets_[first_reset] < first) ++first_reset;
    for (std::size_t reset = first_reset; resets_[reset] < last; ++reset) increase += samples[resets_[reset]].value;
    const Timestamp now = grid_.At(i);
    const auto window = samples.subspan(first, last - first + 1);
    points_.push_back({i, increase * per_unit * Extrapolation(window, increase, now - range_, now, dialect_)});
  });
}

}  // namespace foresail
