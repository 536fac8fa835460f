#include "kubernetes/read/cron.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <array>
#include <map>
#include <set>
#include <sstream>

#include "io/text.h"
#include "series/error.h"
#include "series/labels.h"

namespace foresail {
namespace {

constexpr int kMinutesInDay = 24 * 60;
constexpr int kMinutesInWeek = 7 * kMinutesInDay;

// The values from 0 to `most` that a field such as 1-5, */10 or 0,30 selects. None if it is malformed.
std::set<int> ValuesOf(const std::string& field, int most) {
  static const RE2 range(R"((?:[*?]|(\d{1,2})(?:-(\d{1,2}))?)(?:/([1-9]\d?))?)");
  std::set<int> values;
  std::istringstream parts(field);
  for (std::string part; std::getline(parts, part, ',');) {
    std::string from;
    std::string to;
    std::string step;
    if (!RE2::FullMatch(part, range, &from, &to, &step)) return {};
    const int first = from.empty() ? 0 : std::stoi(from);
    const int last = !to.empty() ? std::stoi(to) : from.empty() || !step.empty() ? most : first;
    if (first > last || last > most) return {};
    for (int value = first; value <= last; value += step.empty() ? 1 : std::stoi(step)) values.insert(value);
  }
  return values;
}

// Counted from the start of Monday. None if the times depend on the date.
std::set<int> MinutesOfWeek(std::string_view cron) {
  constexpr std::array kDays{"sun", "mon", "tue", "wed", "thu", "fri", "sat"};
  std::string minute;
  std::string hour;
  std::string date;
  std::string day;
  RE2::FullMatch(Lowercase(cron), R"(\s*(\S+)\s+(\S+)\s+(\S+\s+\S+)\s+(\S+)\s*)", &minute, &hour, &date, &day);
  for (std::size_t i = 0; i < kDays.size(); ++i) RE2::GlobalReplace(&day, kDays[i], std::to_string(i));
  const std::set<int> minutes = ValuesOf(minute, 59);
  const std::set<int> hours = ValuesOf(hour, 23);
  std::set<int> times;
  for (const int from_sunday : ValuesOf(day, 6)) {
    for (const int h : hours) {
      for (const int m : minutes) times.insert((from_sunday + 6) % 7 * kMinutesInDay + 60 * h + m);
    }
  }
  if (times.empty()) {
    throw InputError(
        fmt::format("{} is no schedule; write cron's five fields, such as 30 8 * * 1-5", QuotePromql(cron)));
  }
  return RE2::FullMatch(date, R"([*?]\s+[*?])") ? times : std::set<int>{};
}

}  // namespace

std::optional<std::vector<Event>> WeeklySpells(std::string_view start, std::string_view end, const std::string& zone) {
  const std::set<int> starts = MinutesOfWeek(start);
  const std::set<int> ends = MinutesOfWeek(end);
  if (starts.empty() || ends.empty()) return std::nullopt;

  std::map<int, int> longest_until;  // Of several starts before one end, the first counts.
  for (const int from : starts) {
    const auto next = ends.upper_bound(from);
    const int until = next == ends.end() ? *ends.begin() : *next;
    int& length = longest_until[until];
    length = std::max(length, until - from + (until > from ? 0 : kMinutesInWeek));
  }
  std::map<std::pair<int, int>, std::bitset<7>> days_of_spell;
  for (const auto& [until, length] : longest_until) {
    const int from = (until - length + kMinutesInWeek) % kMinutesInWeek;
    days_of_spell[{from % kMinutesInDay, length}].set(from / kMinutesInDay);
  }
  std::vector<Event> spells;
  spells.reserve(days_of_spell.size());
  for (const auto& [spell, days] : days_of_spell) {
    spells.push_back({WeeklyTime{days, std::chrono::minutes(spell.first), zone}, std::chrono::minutes(spell.second)});
  }
  return spells;
}

}  // namespace foresail
