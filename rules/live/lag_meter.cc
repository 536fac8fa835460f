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

void LagMeter::Measure(Timestamp now, const std::stop_token& stop) {
  const bool with_spacing = std::chrono::abs(now - spacing_measured_) >= kMeasureSpacingEvery;
  const std::shared_ptr<const Lags> before = lags();
  Lags after;
  problem_.clear();
  for (const FeedLags& feed : before->feeds) {
    std::vector<Arrivals> arrivals;
    try {
      arrivals = source_.ReadArrivals({feed.feed(), now, JoinedSeriesLimit(rule_), with_spacing}, stop);
    } catch (const ReadError& error) {
      if (!error.query_at_fault()) throw;
      problem_ = fmt::format("the age of its samples cannot be measured: {}", error.what());
    }
    after.feeds.push_back(feed.After(now, std::move(arrivals)));
  }
  if (with_spacing) spacing_measured_ = now;
  const std::scoped_lock lock(mutex_);
  lags_ = std::make_shared<const Lags>(std::move(after));
}

std::shared_ptr<const Lags> LagMeter::lags() const {
  const std::scoped_lock lock(mutex_);
  return lags_;
}

}  // namespace foresail
