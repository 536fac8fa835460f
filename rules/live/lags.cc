#include "rules/live/lags.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

namespace foresail {
namespace {

using namespace std::chrono_literals;

// Under Prometheus's lookback, beyond which a series that has ended drops out and seems to have moved on.
constexpr Duration kLongestStraggle = 4min;

Lag Later(const Lag& a, const Lag& b) {
  return {std::max(a.whole, b.whole), std::max(a.earliest, b.earliest), a.stalled || b.stalled, a.starved || b.starved};
}

}  // namespace

FeedLags FeedLags::After(Timestamp now, std::vector<Arrivals> arrivals) const {
  FeedLags next(feed_, patience_);
  next.measured_at_ = now;
  next.groups_.reserve(arrivals.size());
  for (Arrivals& one : arrivals) {
    auto& names = next.label_names_;
    for (const Label& label : one.labels) {
      if (std::find(names.begin(), names.end(), label.name) == names.end()) names.push_back(label.name);
    }
    const Group* before = Find(one.labels);
    const Lag lag = next.groups_.emplace_back(Follow(before, std::move(one), now)).lag;
    if (next.groups_.size() == 1 || lag.earliest < next.least_.earliest) next.least_ = lag;
    next.greatest_ = std::max(next.greatest_, lag.whole);
    next.any_starved_ = next.any_starved_ || lag.starved;
  }
  return next;
}

FeedLags::Group FeedLags::Follow(const Group* before, Arrivals arrivals, Timestamp now) const {
  Group group{.spacing = arrivals.spacing.value_or(0s), .advanced_at = now};
  if (before) {
    const Arrivals& last = before->arrivals;
    // A measurement just after a gap is of the gap, so it takes two to lengthen the spacing.
    group.spacing = arrivals.spacing ? std::min(group.spacing, last.spacing.value_or(group.spacing)) : before->spacing;
    if (!arrivals.spacing) std::tie(arrivals.spacing, arrivals.slowest) = std::pair(last.spacing, last.slowest);
    if (arrivals.newest == last.newest) group.advanced_at = before->advanced_at;
    const bool moved_on = arrivals.oldest > last.oldest && now - last.oldest < kLongestStraggle;
    group.straggled_at = moved_on ? now : before->straggled_at;
    group.straggle = moved_on ? std::min(now - arrivals.oldest, measured_at_ - last.oldest) : before->straggle;
  }
  group.arrivals = std::move(arrivals);
  group.lag = LagOf(group, now);
  group.lag.starved = IsTooLong(group.arrivals.slowest.value_or(0s));
  return group;
}

Lag FeedLags::LagOf(const Group& group, Timestamp now) const {
  const Arrivals& arrivals = group.arrivals;
  // A rate is stretched to an instant that is up to 1.1 scrape intervals on, as long as two samples are in its range.
  Duration reach = group.spacing * 11 / 10;
  if (feed_.range > 0s && !IsTooLong(group.spacing)) reach = std::min(reach, feed_.range - group.spacing - 1ms);
  if (arrivals.oldest + reach >= now) return {};

  // A series that has ended without a word looks late, so the oldest may not hold the rest back unless it has shown
  // life.
  const Duration overdue = now - arrivals.oldest - std::min(reach, group.spacing);
  const Duration earliest = std::clamp(now - arrivals.newest, Duration::zero(), overdue);
  if (feed_.range == 0s) return {earliest, earliest};
  const Duration silence = now - group.advanced_at;
  if (silence > std::max(patience_.keep_for, feed_.range)) return {};
  const bool straggles = group.straggled_at > now - kLongestStraggle;
  return {.whole = straggles ? std::clamp(group.straggle, earliest, overdue) : earliest,
          .earliest = earliest,
          .stalled = silence > (group.spacing > 0s ? group.spacing : feed_.range / 2) + patience_.interval};
}

const FeedLags::Group* FeedLags::Find(const Labels& labels) const {
  const auto found = std::partition_point(groups_.begin(), groups_.end(),
                                          [&](const Group& group) { return group.arrivals.labels < labels; });
  return found != groups_.end() && found->arrivals.labels == labels ? &*found : nullptr;
}

Lag FeedLags::Of(const Labels& load) const {
  const Group* group = greatest_ > 0s || any_starved_ ? Find(load.Only(label_names_)) : nullptr;
  return group ? group->lag : Lag{least_.earliest, least_.earliest, least_.stalled};
}

bool FeedLags::IsTooLong(Duration spacing) const {
  constexpr Duration kJitter = 1s;
  return feed_.range > 0s && 2 * spacing > feed_.range + kJitter;
}

std::vector<std::string> FeedLags::SlowScrapes() const {
  std::vector<std::string> problems;
  for (const Group& group : groups_) {
    if (!group.lag.starved) continue;
    const Labels& labels = group.arrivals.labels;
    const Duration spacing = std::chrono::round<std::chrono::seconds>(*group.arrivals.slowest);
    problems.push_back(fmt::format(
        "{}{} is scraped every {}, so the range [{}] does not hold the two samples that a rate needs; write [{}], or "
        "[{}] to ride out a missed scrape",
        IsTooLong(group.spacing) ? "" : "part of ", labels.empty() ? "the metric" : labels.ToString(),
        FormatDuration(spacing), FormatDuration(feed_.range), FormatDuration(2 * spacing),
        FormatDuration(3 * spacing)));
  }
  return problems;
}

Lag Lags::Of(const Labels& load) const {
  Lag lag;
  for (const FeedLags& feed : feeds) lag = Later(lag, feed.Of(load));
  return lag;
}

std::vector<std::string> Lags::SlowScrapes() const {
  std::vector<std::string> all;
  for (const FeedLags& feed : feeds) {
    for (std::string& problem : feed.SlowScrapes()) all.push_back(std::move(problem));
  }
  return all;
}

Lag Lags::Least() const {
  Lag lag;
  for (const FeedLags& feed : feeds) lag = Later(lag, feed.least());
  return lag;
}

Duration Lags::Greatest() const {
  Duration lag{};
  for (const FeedLags& feed : feeds) lag = std::max(lag, feed.greatest());
  return lag;
}

}  // namespace foresail
