#include "promql/load.h"

#include "promql/inspect.h"
#include "promql/write.h"

namespace foresail {
namespace {

using enum Expr::Kind;

constexpr std::size_t kMostFeeds = 4;

// These add up what their range holds, or stretch it only so far, so they read low while part of it is empty.
bool ReadsLowOnPartOfItsRange(const Expr& expr) {
  return expr.Is(kCall, {"rate", "increase", "delta", "changes", "sum_over_time", "count_over_time"}) &&
         expr.operands.size() == 1;
}

// Those whose values make up the load. The rest divide it, or pick its series.
std::span<const Expr> SourcesOf(const Expr& expr) {
  const bool only_left = expr.Is(kBinary, {"/", "and", "unless", "==", "!=", "<", "<=", ">", ">="});
  return std::span(expr.operands).first(only_left ? 1 : expr.operands.size());
}

// What is left after both.
Grouping Combine(const Grouping& outer, const Grouping& inner) {
  if (outer.without && !inner.without) return Combine(inner, outer);
  Grouping both = outer;
  if (outer.without) {
    both.labels.insert(both.labels.end(), inner.labels.begin(), inner.labels.end());
  } else {
    std::erase_if(both.labels, [&](const std::string& label) { return !inner.Keeps(label); });
  }
  return both;
}

void CollectFeeds(const Expr& expr, Feed above, std::vector<Feed>& feeds) {
  if (!expr.modifiers.empty()) return;  // It reads the past.
  if (expr.kind == kAggregation && !expr.Is(kAggregation, {"topk", "bottomk"})) {
    above.grouping = Combine(above.grouping, expr.grouping);
  }
  // The stored value of a label that is written anew says nothing of which series of the load it feeds.
  if (expr.Is(kCall, {"label_replace", "label_join"}) && expr.operands.size() > 1) {
    above.grouping = Combine(above.grouping, {.without = true, .labels = {expr.operands[1].text}});
  }
  if (ReadsLowOnPartOfItsRange(expr) || (expr.Is(kCall, {"irate"}) && !expr.operands.empty())) {
    above.range = expr.operands.front().RangeLength();
  }
  if (!expr.Metric().empty()) feeds.push_back({expr.matchers, above.grouping, above.range});
  for (const Expr& source : SourcesOf(expr)) CollectFeeds(source, above, feeds);
}

Duration LowReadingOf(const Expr& expr) {
  Duration inner{};
  for (const Expr& source : SourcesOf(expr)) inner = std::max(inner, LowReadingOf(source));
  const bool keeps_lows = inner > Duration::zero() && expr.Is(kCall, {"min_over_time"});
  return inner + (ReadsLowOnPartOfItsRange(expr) || keeps_lows ? expr.operands.front().RangeLength() : Duration{});
}

Duration NestedRangesOf(const Expr& expr) {
  Duration inner{};
  for (const Expr& source : SourcesOf(expr)) inner = std::max(inner, NestedRangesOf(source));
  return inner + expr.RangeLength();
}

}  // namespace

std::vector<Feed> FeedsOf(std::string_view expr) {
  std::vector<Feed> all;
  if (const auto tree = TryToParse(expr)) CollectFeeds(*tree, {.grouping = {.without = true}}, all);
  std::vector<Feed> feeds;
  for (const Feed& feed : all) {
    const auto is_same = [&](const Feed& other) {
      return WriteSelector(other.matchers) == WriteSelector(feed.matchers);
    };
    if (feed.range > Duration::zero() && feeds.size() < kMostFeeds &&
        std::none_of(feeds.begin(), feeds.end(), is_same)) {
      feeds.push_back(feed);
    }
  }
  if (feeds.empty() && !all.empty()) feeds.push_back(all.front());
  return feeds;
}

std::optional<Duration> RateWindowOf(std::string_view expr) {
  const Duration window = LowReadingOf(TryToParse(expr).value_or(Expr{}));
  return window > Duration::zero() ? std::optional(window) : std::nullopt;
}

Duration EchoOf(std::string_view expr) { return NestedRangesOf(TryToParse(expr).value_or(Expr{})); }

bool ReadsRecordedSeries(std::string_view expr) { return TryToParse(expr).value_or(Expr{}).Contains(IsRecorded); }

}  // namespace foresail
