#include "series/calendar.h"

#include <cctz/civil_time.h>
#include <cctz/time_zone.h>
#include <fmt/format.h>

#include <algorithm>

#include "series/error.h"

namespace foresail {
namespace {

cctz::time_zone Load(const std::string& name) {
  cctz::time_zone zone;
  // A path, or the machine's own zone, would not mean the same everywhere.
  const bool is_name = !name.starts_with('/') && name.find_first_of(".:") == std::string::npos && name != "localtime";
  if (is_name && cctz::load_time_zone(name, &zone)) return zone;
  throw InputError(fmt::format("\"{}\" is not a known time zone; write a name such as Europe/Paris or UTC", name));
}

}  // namespace

Timestamp WeeklyTime::LatestBy(Timestamp time) const {
  const cctz::time_zone place = Load(zone);
  for (cctz::civil_day day(cctz::convert(time, place));; --day) {
    if (!days[static_cast<std::size_t>(cctz::get_weekday(day))]) continue;
    const Timestamp start = cctz::convert(cctz::civil_second(day) + time_of_day / std::chrono::seconds(1), place);
    if (start <= time) return start;
  }
}

struct Calendar::Place {
  cctz::time_zone zone;
  std::vector<Day> holidays;  // Sorted.
};

Calendar::Calendar(const std::string& zone, std::vector<Day> holidays) {
  std::sort(holidays.begin(), holidays.end());
  place_ = std::make_shared<const Place>(Place{Load(zone), std::move(holidays)});
}

Duration Calendar::OffsetAt(Timestamp time) const {
  return std::chrono::seconds(place_ ? place_->zone.lookup(time).offset : 0);
}

bool Calendar::IsHoliday(Day day) const {
  return place_ && std::binary_search(place_->holidays.begin(), place_->holidays.end(), day);
}

bool Calendar::IsDayOff(Day day) const { return std::chrono::weekday(day).iso_encoding() >= 6 || IsHoliday(day); }

std::string Calendar::zone() const { return place_ ? place_->zone.name() : "UTC"; }

std::vector<Calendar::Day> Calendar::holidays() const { return place_ ? place_->holidays : std::vector<Day>{}; }

void CheckZone(const std::string& zone) { Load(zone); }

Timestamp ParseTimeIn(const std::string& zone, const std::string& text) {
  for (const char* format :
       {"%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M", "%Y-%m-%d"}) {
    if (Timestamp time; cctz::parse(format, text, Load(zone), &time)) return time;
  }
  return ParseTime(text);
}

Calendar::Day ParseDate(const std::string& text) {
  if (Timestamp time; cctz::parse("%E4Y-%m-%d", text, cctz::utc_time_zone(), &time)) {
    return Calendar::Day(std::chrono::floor<std::chrono::days>(time.time_since_epoch()));
  }
  throw InputError(fmt::format("\"{}\" is not a date; write year, month and day, such as 2026-12-25", text));
}

Duration ParseTimeOfDay(const std::string& text) {
  for (const char* format : {"%H:%M", "%H:%M:%S"}) {
    if (Timestamp time; cctz::parse(format, text, cctz::utc_time_zone(), &time)) return time.time_since_epoch();
  }
  throw InputError(fmt::format(R"("{}" is not a time of day; write it on the 24-hour clock, such as "23:30")", text));
}

}  // namespace foresail
