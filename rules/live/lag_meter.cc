#include "rules/live/lag_meter.h"

#include <fmt/format.h>

namespace foresail {
namespace {

constexpr Duration kMeasureSpacingEvery = std::chrono::minutes(1);

}  // namespace

LagMeter::LagMeter(const RuleConfig& rule, SeriesSource& source) : rule_(rule), source_(source) {
  Lags lags;
  for (Feed& feed : FeedsOf(rule.expr)) lags.feeds.push_back({std::move(feed), {rule.interval, rule.engine.keep_for}});
  lags_ = std::make_shared<const Lags>(std::move(lags));
}

std::optional<std::vector<GridSeries>> LagMeter::Measure(const Query& load, const std::stop_token& stop) {
  const Timestamp now = load.grid.Last();
  const bool with_spacing = std::chrono::abs(now - spacing_measured_) >= kMeasureSpacingEvery;
  const std::shared_ptr<const Lags> before = lags();
  Lags after;
  problem_.clear();
  std::optional<ValuesAndArrivals> both;
  for (const FeedLags& feed : before->feeds) {
    const ArrivalsQuery query{feed.feed(), now, JoinedSeriesLimit(rule_), with_spacing};
    if (before->feeds.size() == 1 && before->AllowsReadingNow()) both = source_.ReadTogether(load, query, stop);
    after.feeds.push_back(feed.After(now, both ? std::move(both->arrivals) : ReadArrivals(query, stop)));
  }
  if (with_spacing) spacing_measured_ = now;
  const std::scoped_lock lock(mutex_);
  lags_ = std::make_shared<const Lags>(std::move(after));
  return both ? std::optional(std::move(both->values)) : std::nullopt;
}

std::vector<Arrivals> LagMeter::ReadArrivals(const ArrivalsQuery& query, const std::stop_token& stop) try {
  return source_.ReadArrivals(query, stop);
} catch (const ReadError& error) {
  if (!error.query_at_fault()) throw;
  problem_ = fmt::format("the age of its samples cannot be measured: {}", error.what());
  return {};
}

std::shared_ptr<const Lags> LagMeter::lags() const {
  const std::scoped_lock lock(mutex_);
  return lags_;
}

}  // namespace foresail
