#include "rules/config/almanac.h"

#include "rules/config/events.h"

namespace foresail {
namespace {

constexpr std::size_t kMostHolidays = 1000;

Calendar::Day ParseDay(const YamlValue& value) {
  const std::string text = value.Text();
  return value.Checked([&] { return ParseDate(text); });
}

// The first and the last day.
std::pair<Calendar::Day, Calendar::Day> ParseHoliday(const YamlValue& item) {
  if (!item.IsMapping()) return {ParseDay(item), ParseDay(item)};
  item.AllowKeys({"from", "to"});
  const std::pair days{ParseDay(item.Require("from", "2026-12-24")), ParseDay(item.Require("to", "2026-12-26"))};
  if (days.second < days.first) item.Refuse("`to` is before `from`; swap or correct them");
  if (days.second - days.first > std::chrono::days(366))
    item.Refuse("the holiday is over a year long; correct `from` or `to`");
  return days;
}

void AddHolidays(const YamlValue& list, std::vector<Calendar::Day>& holidays) {
  for (const YamlValue& item : list.Items()) {
    for (auto [day, last] = ParseHoliday(item); day <= last; ++day) {
      if (holidays.size() == kMostHolidays)
        item.Refuse(fmt::format("there are over {} days of holiday; remove past ones", kMostHolidays));
      holidays.push_back(day);
    }
  }
}

}  // namespace

Almanac ParseAlmanac(const YamlValue& section, Almanac outer) {
  const auto list = section.Find("holidays");
  if (list || section.Find("timezone")) {
    std::vector<Calendar::Day> holidays = outer.calendar.holidays();
    if (list) AddHolidays(*list, holidays);
    outer.calendar = Calendar(ParseZone(section, outer.calendar.zone()), std::move(holidays));
  }
  if (const auto shared = section.Find("events")) {
    const std::vector<Event> events = ParseSharedEvents(*shared, outer.calendar.zone());
    outer.events.insert(outer.events.end(), events.begin(), events.end());
  }
  return outer;
}

std::string ParseZone(const YamlValue& section, const std::string& otherwise) {
  const auto name = section.Find("timezone");
  if (!name) return otherwise;
  std::string zone = name->Text();
  name->Checked([&] { CheckZone(zone); });
  return zone;
}

}  // namespace foresail
