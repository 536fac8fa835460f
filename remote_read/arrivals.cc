#include "remote_read/arrivals.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "promql/write.h"
#include "remote_read/grid_result.h"

namespace foresail {
namespace {

constexpr std::string_view kMeasureLabel = "foresail_measure";
constexpr double kLatestUnixSeconds = 1e11;

std::vector<Arrivals> InOrder(std::map<Labels, Arrivals> groups) {
  std::vector<Arrivals> all;
  all.reserve(groups.size());
  while (!groups.empty()) {
    const auto group = groups.extract(groups.begin());
    if (group.mapped().oldest > group.mapped().newest) continue;
    all.push_back(std::move(group.mapped()));
    all.back().labels = std::move(group.key());
  }
  return all;
}

}  // namespace

void ArrivalsTally::Add(Labels labels, std::span<const Sample> samples) {
  samples = {std::ranges::lower_bound(samples, first_, {}, &Sample::time), samples.end()};
  if (samples.empty() || IsStaleMarker(samples.back().value)) return;
  // Servers send series in order, so the end is a good hint.
  Arrivals& group = groups_.try_emplace(groups_.end(), query_.feed.grouping.Of(std::move(labels)))->second;
  CheckSeriesCount(groups_.size(), query_.max_series);
  group.newest = std::max(group.newest, samples.back().time);
  group.oldest = std::min(group.oldest, samples.back().time);
  gaps_.clear();
  for (std::size_t i = 1; i < samples.size(); ++i) {
    if (!IsStaleMarker(samples[i - 1].value)) gaps_.push_back(samples[i].time - samples[i - 1].time);
  }
  if (gaps_.empty()) return;
  // A missed scrape leaves a longer gap, and a restart of the server may leave a shorter one.
  const auto middle = gaps_.begin() + (std::ssize(gaps_) - 1) / 2;
  std::ranges::nth_element(gaps_, middle);
  const Duration spacing = *middle;
  group.spacing = std::min(spacing, group.spacing.value_or(spacing));
  group.slowest = std::max(spacing, group.slowest.value_or(spacing));
}

std::vector<Arrivals> ArrivalsTally::Finish() && { return InOrder(std::move(groups_)); }

Query AskForArrivals(const ArrivalsQuery& query, Duration lookback, bool with_slowest) {
  const std::string selector = WriteSelector(query.feed.matchers);
  const auto measure = [&](std::string_view name, std::string_view aggregation, const std::string& of_each) {
    return fmt::format(R"(label_replace({}, "{}", "{}", "", ""))",
                       WriteAggregation(aggregation, query.feed.grouping, of_each), kMeasureLabel, name);
  };
  const std::string time = fmt::format("timestamp({})", selector);
  std::string expr = measure("newest", "max", time) + " or " + measure("oldest", "min", time);
  if (query.with_spacing) {
    // PromQL has no function for the time between two samples, but irate divides by it.
    const std::string last =
        fmt::format("(idelta({0}[{1}]) > 0) / irate({0}[{1}])", selector, FormatDuration(lookback));
    expr += " or " + measure("spacing", "min", last);
    if (with_slowest) expr += " or " + measure("slowest", "max", fmt::format("min_over_time(({})[3m:1m])", last));
  }
  return {expr, {query.now, std::chrono::seconds(1), 1}, 4 * query.max_series};
}

std::vector<Arrivals> ArrivalsIn(std::vector<GridSeries> answer) {
  std::map<Labels, Arrivals> groups;
  for (GridSeries& series : answer) {
    const double seconds = series.values.front();
    if (!(seconds > 0 && seconds < kLatestUnixSeconds)) continue;
    const Duration value{std::llround(1000 * seconds)};
    const std::string measure(series.labels.Get(kMeasureLabel));
    series.labels.Set(kMeasureLabel, "");
    Arrivals& group = groups[std::move(series.labels)];
    if (measure == "newest") group.newest = Timestamp{value};
    if (measure == "oldest") group.oldest = Timestamp{value};
    if (measure == "spacing") group.spacing = value;
    if (measure == "slowest") group.slowest = value;
  }
  return InOrder(std::move(groups));
}

}  // namespace foresail
