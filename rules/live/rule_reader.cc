#include "rules/live/rule_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "promql/load.h"
#include "rules/live/workload_resolver.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t kMostLiveInstants = 24;
constexpr Duration kClockErrorWorthTelling = 5s;

// Instants from which each series can take one that is at most a little before its own.
TimeGrid GridOver(Timestamp first, Timestamp last) {
  const Duration step = std::max<Duration>(1s, (last - first) / kMostLiveInstants);
  const std::int64_t before_last = StepsIn(last - first, step);
  return {last - before_last * step, step, before_last + 1};
}

std::size_t IndexBy(const TimeGrid& grid, Timestamp time) {
  return std::clamp<std::int64_t>((time - grid.start) / grid.step, 0, grid.count - 1);
}

// Without the names of their metrics, and sorted.
std::vector<GridSeries> AsLoads(std::vector<GridSeries> load) {
  for (GridSeries& series : load) series.labels.Set(kMetricNameLabel, "");
  const auto by_labels = [](const GridSeries& a, const GridSeries& b) { return a.labels < b.labels; };
  if (!std::is_sorted(load.begin(), load.end(), by_labels)) std::sort(load.begin(), load.end(), by_labels);
  const auto twin =
      std::adjacent_find(load.begin(), load.end(), [](const auto& a, const auto& b) { return a.labels == b.labels; });
  if (twin != load.end()) {
    throw ReadError(ReadError::Kind::kRejected,
                    fmt::format("expr returns several metrics with the labels {}; add them up with sum by (...)",
                                twin->labels.ToString()),
                    true);
  }
  return load;
}

}  // namespace

RuleReader::RuleReader(const RuleConfig& rule, SeriesSource& source, Shard shard)
    : rule_(rule), source_(source), shard_(shard), lag_meter_(rule, source), startups_(rule) {}

std::vector<GridSeries> RuleReader::Read(const std::string& expr, const TimeGrid& grid, const std::stop_token& stop) {
  return source_.Read({expr, grid, JoinedSeriesLimit(rule_)}, stop);
}

std::vector<GridSeries> RuleReader::ReadLoad(const TimeGrid& grid, const std::stop_token& stop, bool count_terms) {
  Unwanted unwanted;
  // For the latest steps alone, matching the long list would cost the server more than sending every series.
  if (grid.At(grid.count) - grid.At(0) > 3 * std::max<Duration>(rule_.engine.step, 1min)) {
    const std::scoped_lock lock(unwanted_mutex_);
    unwanted = unwanted_;
  }
  std::vector<GridSeries> load =
      AsLoads(source_.Read({rule_.expr, grid, rule_.engine.max_series, std::move(unwanted), count_terms}, stop));
  std::erase_if(load, [&](const GridSeries& series) { return !shard_.Owns(rule_, series.labels); });
  return load;
}

std::vector<LiveSample> RuleReader::ReadLive(Timestamp now, const std::stop_token& stop) {
  // The live read is of every shard's series, as that is how a shard learns of new ones.
  Query query{rule_.expr, GridOver(now, now), rule_.engine.max_series, {}, rule_.scale.has_value()};
  std::optional<std::vector<GridSeries>> load_now = lag_meter_.Measure(query, stop);
  const std::shared_ptr<const Lags> lags = lag_meter_.lags();
  if (!lags->AllowsReadingNow()) {
    query.grid = GridOver(now - lags->Greatest(), now - lags->Least().earliest);
    load_now.reset();
  }
  const TimeGrid& grid = query.grid;
  std::vector<GridSeries> load = AsLoads(load_now ? *std::move(load_now) : source_.Read(query, stop));
  series_found_ = load.size();
  if (shard_.total > 1) {
    const std::scoped_lock lock(unwanted_mutex_);
    unwanted_ = shard_.OthersAmong(rule_, load);
  }
  std::vector<LiveSample> samples;
  samples.reserve(load.size() / shard_.total);
  for (GridSeries& series : load) {
    if (!shard_.Owns(rule_, series.labels)) continue;
    const Lag lag = lags->Of(series.labels);
    const std::size_t whole = IndexBy(grid, now - lag.whole);
    // The terms that are on time may already show more than all of them did.
    const double value = std::fmax(series.values[whole], series.values[IndexBy(grid, now - lag.earliest)]);
    if (std::isnan(value)) continue;
    samples.push_back({.labels = std::move(series.labels),
                       .load = value,
                       .lag = lag.whole,
                       .stalled = lag.stalled,
                       .starved = lag.starved,
                       .terms = series.terms.empty() ? kGap : series.terms[whole]});
  }
  if (rule_.scale && !samples.empty()) AttachWorkloads(now, samples, stop);
  return samples;
}

void RuleReader::LookBack(Timestamp now, std::span<LiveSample> samples, const std::stop_token& stop) {
  const std::vector<GridSeries> loads = ReadLoad({now - lags()->Greatest() - rule_.engine.confirm_after, 1s, 1}, stop);
  for (LiveSample& sample : samples) {
    const auto same = std::partition_point(loads.begin(), loads.end(),
                                           [&](const GridSeries& load) { return load.labels < sample.labels; });
    if (same != loads.end() && same->labels == sample.labels) sample.earlier_load = same->values.front();
  }
}

std::vector<std::string> RuleReader::Warnings() const {
  std::vector<std::string> warnings;
  if (!lag_meter_.problem().empty()) warnings.push_back(lag_meter_.problem());
  if (const Duration behind = source_.ClockBehind(); std::chrono::abs(behind) > kClockErrorWorthTelling) {
    warnings.push_back(fmt::format("Foresail's clock is over {} {} the server's; check NTP on both",
                                   FormatDuration(kClockErrorWorthTelling), behind > 0s ? "behind" : "ahead of"));
  }
  return warnings;
}

void RuleReader::AttachWorkloads(Timestamp now, std::vector<LiveSample>& samples, const std::stop_token& stop) {
  WorkloadResolver resolver(*rule_.scale, [&](const std::string& expr) {
    // A rate in a setting is likely to be as late as the load's.
    const Duration lag = lags()->Greatest();
    return Read(expr, {lag > 0s && RateWindowOf(expr) ? now - lag : now, 1s, 1}, stop);
  });
  for (LiveSample& sample : samples) resolver.Resolve(sample);
  if (rule_.scale->measures_startup)
    startups_.Attach(now, samples, [&](const std::string& expr) { return Read(expr, {now, 1s, 1}, stop); });
  for (LiveSample& sample : samples) FitStartupToHorizon(rule_, sample);
}

}  // namespace foresail
