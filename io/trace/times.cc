#include "io/trace/times.h"

#include <cctz/time_zone.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "io/trace/date_spelling.h"

namespace foresail::trace {
namespace {

// The years 1990 to 2099. A narrow range keeps loads, row numbers and two-digit years from passing for times.
constexpr double kEarliestSeconds = 631'152'000;
constexpr double kLatestSeconds = 4'102'444'800;
constexpr std::size_t kLongestDate = 128;

constexpr bool IsPlausible(double unix_seconds) {
  return unix_seconds >= kEarliestSeconds && unix_seconds < kLatestSeconds;
}

enum class Order { kEvident, kDayFirst, kMonthFirst };

struct Format {
  std::string pattern;
  Order order;
  bool has_zone;
};

std::vector<Format> AllFormats() {
  using enum Order;
  const std::pair<std::string, Order> dates[] = {
      {"%Y-%m-%d", kEvident},    {"%Y/%m/%d", kEvident},    {"%d.%m.%Y", kEvident},  {"%d.%m.%y", kEvident},
      {"%d %b %Y", kEvident},    {"%d-%b-%Y", kEvident},    {"%b %d, %Y", kEvident}, {"%b %d %Y", kEvident},
      {"%d/%m/%Y", kDayFirst},   {"%d/%m/%y", kDayFirst},   {"%d-%m-%Y", kDayFirst}, {"%m/%d/%Y", kMonthFirst},
      {"%m/%d/%y", kMonthFirst}, {"%m-%d-%Y", kMonthFirst}, {"%Y.%m.%d", kEvident},
  };
  std::vector<Format> formats;
  for (const auto& [date, order] : dates) {
    formats.push_back({date, order, false});
    for (const char* clock : {"%H:%M:%E*S", "%H:%M", "%I:%M:%E*S %p", "%I:%M %p"}) {
      formats.push_back({fmt::format("{} {}", date, clock), order, false});
      formats.push_back({fmt::format("{} {} %Ez", date, clock), order, true});
    }
  }
  return formats;
}

// Reads the cells of one column in turn, taking a date such as 01/02/2024 in one order. Without a zone it only
// recognises times, and takes any clock for UTC.
class TimeReader {
 public:
  TimeReader(Order order, std::optional<cctz::time_zone> zone) : order_(order), zone_(zone) {}

  std::optional<Timestamp> Read(const Cell& cell) {
    std::optional<Timestamp> time = AsUnixTime(cell.text);
    if (!time && cell.text.size() <= kLongestDate) time = ReadDate(cell);
    if (time) {
      newest_first_ = *time < previous_;
      previous_ = *time;
    }
    return time;
  }

  bool order_mattered() const { return order_mattered_; }

 private:
  std::optional<Timestamp> ReadDate(const Cell& cell) {
    const PlainDate date = Respell(cell.text);
    const std::optional<Timestamp> time = ParseDate(date.text);
    if (!time) return std::nullopt;
    order_mattered_ |= format_->order != Order::kEvident;
    if (format_->has_zone || !zone_) return time;
    return FromWallClock(*time, *zone_, date.zone_name, cell);
  }

  std::optional<Timestamp> ParseDate(const std::string& text) {
    static const std::vector<Format> kFormats = AllFormats();
    std::chrono::sys_seconds whole;
    Timestamp time;
    const auto fits = [&](const Format& format) {
      // Whole seconds go first, because a year that is far out would overflow the finer type.
      return (format.order == Order::kEvident || format.order == order_) &&
             cctz::parse(format.pattern, text, cctz::utc_time_zone(), &whole) &&
             IsPlausible(static_cast<double>(whole.time_since_epoch().count())) &&
             cctz::parse(format.pattern, text, cctz::utc_time_zone(), &time);
    };
    if (format_ && fits(*format_)) return time;
    const auto found = std::ranges::find_if(kFormats, fits);
    if (found == kFormats.end()) return std::nullopt;
    format_ = &*found;
    return time;
  }

  // `as_utc` is what a clock in `zone` showed. `name` is what the cell calls the zone, if anything.
  Timestamp FromWallClock(Timestamp as_utc, const cctz::time_zone& zone, const std::string& name,
                          const Cell& cell) const {
    const auto whole = std::chrono::floor<std::chrono::seconds>(as_utc);
    const auto instants = zone.lookup(cctz::convert(whole, cctz::utc_time_zone()));
    if (instants.kind == cctz::time_zone::civil_lookup::SKIPPED) {
      throw LineError(cell.line,
                      fmt::format("clocks in {} skipped {}; check --timezone", zone.name(), Quoted(cell.text)));
    }
    // When clocks go back an hour comes twice, and the order of the rows tells which is meant.
    const Timestamp earlier = instants.pre + (as_utc - whole);
    const Timestamp later = instants.post + (as_utc - whole);
    if (!name.empty()) {
      // A name is checked, not looked up: CST and IST each stand for several zones.
      if (zone.lookup(instants.pre).abbr == name) return earlier;
      if (zone.lookup(instants.post).abbr == name) return later;
      throw LineError(cell.line,
                      fmt::format("{} is in {}, and such a name can stand for several zones; give --timezone "
                                  "the one that is meant, such as America/Chicago for CST",
                                  Quoted(cell.text), name));
    }
    if (newest_first_) return later < previous_ ? later : earlier;
    return earlier > previous_ ? earlier : later;
  }

  Order order_;
  std::optional<cctz::time_zone> zone_;
  const Format* format_ = nullptr;  // The last that fitted, and so the likeliest to fit next.
  bool order_mattered_ = false;
  Timestamp previous_;
  bool newest_first_ = false;
};

// Stops at the first cell that is no time.
std::vector<Timestamp> ReadAll(std::span<const Cell> cells, TimeReader& reader) {
  std::vector<Timestamp> times;
  for (const Cell& cell : cells) {
    const std::optional<Timestamp> time = reader.Read(cell);
    if (!time) break;
    times.push_back(*time);
  }
  return times;
}

}  // namespace

std::optional<Timestamp> AsUnixTime(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  for (const double per_second : {1.0, 1e3, 1e6, 1e9}) {
    if (IsPlausible(number / per_second)) return Timestamp{Duration{std::llround(number / per_second * 1000)}};
  }
  return std::nullopt;
}

std::optional<Timestamp> GuessTime(std::string_view text) {
  // Trying every format is slow, and most cells are plainly not dates.
  const auto marks =
      std::ranges::count_if(text, [](char c) { return std::string_view("-/.: ").find(c) != std::string_view::npos; });
  if (marks < 2) return AsUnixTime(text);
  const Cell cell{.text = std::string(text)};
  const auto time = TimeReader(Order::kDayFirst, std::nullopt).Read(cell);
  return time ? time : TimeReader(Order::kMonthFirst, std::nullopt).Read(cell);
}

std::vector<Timestamp> ReadTimes(std::span<const Cell> cells, const TraceOptions& options) {
  const std::string& timezone = options.timezone;
  cctz::time_zone zone = cctz::utc_time_zone();
  if (!timezone.empty() && !cctz::load_time_zone(timezone, &zone)) {
    throw InputError(fmt::format("{} is not a time zone; give --timezone a name like Europe/Paris", Quoted(timezone)));
  }

  TimeReader reader(options.date_order == TraceOptions::kMonthFirst ? Order::kMonthFirst : Order::kDayFirst, zone);
  std::vector<Timestamp> times = ReadAll(cells, reader);
  if (options.date_order.empty() && (reader.order_mattered() || times.size() < cells.size())) {
    TimeReader month_first(Order::kMonthFirst, zone);
    std::vector<Timestamp> others = ReadAll(cells, month_first);
    if (times.size() == cells.size() && others.size() == cells.size() && times != others) {
      const Cell& cell = cells[std::ranges::mismatch(times, others).in1 - times.begin()];
      throw LineError(cell.line, fmt::format("{} could have the day or the month first, and no other row settles it; "
                                             "give --date-order {} or {}, or write dates as YYYY-MM-DD",
                                             Quoted(cell.text), TraceOptions::kDayFirst, TraceOptions::kMonthFirst));
    }
    if (others.size() > times.size()) times = std::move(others);
  }
  if (times.size() < cells.size() && !options.date_order.empty() && GuessTime(cells[times.size()].text)) {
    const Cell& cell = cells[times.size()];
    throw LineError(cell.line, fmt::format("{} is not {}; check --date-order", Quoted(cell.text), options.date_order));
  }
  if (times.size() < cells.size()) {
    const Cell& cell = cells[times.size()];
    throw LineError(cell.line, fmt::format("{} is not a time like those around it; write it as 2026-11-27T09:30:00Z or "
                                           "in Unix seconds, or remove the row",
                                           Quoted(cell.text)));
  }
  return times;
}

}  // namespace foresail::trace
