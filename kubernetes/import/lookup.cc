#include "kubernetes/import/lookup.h"

#include <algorithm>
#include <cmath>

#include "promql/write.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMostSeries = 10'000;
constexpr Duration kRecent = 6h;
constexpr Duration kRecentStep = 15min;

constexpr Duration kSlowestUsualScrape = 1min;
constexpr Duration kShortestRange = 1min;
constexpr Duration kStampedEarlyBy = 30s;  // At most. cAdvisor's samples carry the time when it last looked.

std::optional<double> LatestOf(const std::vector<GridSeries>& found) {
  if (found.empty()) return std::nullopt;
  const std::vector<double>& values = found.front().values;
  const auto latest = std::find_if(values.rbegin(), values.rend(), [](double value) { return std::isfinite(value); });
  return latest == values.rend() ? std::nullopt : std::optional(*latest);
}

}  // namespace

template <typename Question>
auto Lookup::Ask(const Question& question) -> decltype(question()) try {
  return server_ ? question() : decltype(question()){};
} catch (const ReadError& error) {
  if (error.query_at_fault()) {
    warnings_.Add("a look-up failed: {}", error.what());
  } else {
    warnings_.Add("nothing more is looked up, because {}", error.what());
    server_ = nullptr;
    failure_ = error.what();
  }
  return {};
}

std::vector<GridSeries> Lookup::Read(const std::string& expr, const TimeGrid& grid) {
  return Ask([&] { return server_->Read({expr, grid, kMostSeries}, {}); });
}

std::vector<GridSeries> Lookup::History(const std::string& expr, Duration span, Duration step) {
  const std::int64_t steps = span / step;
  return Read(expr, {WallClock() - steps * step, step, steps + 1});
}

std::optional<double> Lookup::Value(const std::string& expr) { return LatestOf(History(expr, kRecent, kRecentStep)); }

std::optional<double> Lookup::ValueNow(const std::string& expr) { return LatestOf(History(expr, 0s, 1s)); }

std::optional<std::string> Lookup::FirstFound(std::span<const std::string> exprs) {
  for (const std::string& expr : exprs) {
    if (Value(fmt::format("count({})", expr))) return expr;
  }
  return server_ || exprs.empty() ? std::nullopt : std::optional(exprs.front());
}

// A recent gap lengthens the spacing of the last samples, and a short history lowers the count of them.
Duration Lookup::RateRange(const std::vector<Matcher>& selector) {
  constexpr Duration kCounted = 30min;
  const ArrivalsQuery query{{.matchers = selector, .range = 5min}, WallClock(), kMostSeries, true};
  const std::vector<Arrivals> groups = Ask([&] { return server_->ReadArrivals(query, {}); });
  Duration scrape = groups.empty() ? kCounted : groups.front().slowest.value_or(kCounted);
  const auto samples = ValueNow(
      fmt::format("max(count_over_time({}[{}] offset 15m))", WriteSelector(selector), FormatDuration(kCounted)));
  if (samples > 5) scrape = std::min(scrape, kCounted / std::lround(*samples));
  using FiveSeconds = std::chrono::duration<std::int64_t, std::ratio<5>>;
  const Duration interval = std::chrono::round<FiveSeconds>(scrape == kCounted ? kSlowestUsualScrape : scrape);
  return std::max(kShortestRange, 2 * interval + kStampedEarlyBy);
}

}  // namespace foresail
