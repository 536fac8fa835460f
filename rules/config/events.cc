#include "rules/config/events.h"

#include <array>

#include "io/text.h"
#include "scaling/queueing/slo.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

std::size_t ParseDay(const YamlValue& value) {
  constexpr std::array<std::string_view, 7> kDays{"monday", "tuesday",  "wednesday", "thursday",
                                                  "friday", "saturday", "sunday"};
  const std::string text = Lowercase(value.Text());
  for (std::size_t day = 0; day < kDays.size(); ++day) {
    if (text.size() >= 3 && kDays[day].starts_with(text)) return day;
  }
  value.Refuse(fmt::format("\"{}\" is not a day; write a list such as [mon, tue, wed, thu, fri]", value.Text()));
}

Event ParseRecurring(const YamlValue& item, const std::string& zone) {
  const YamlValue at = item.Require("at", "\"23:30\"");
  const std::string text = at.Text();
  WeeklyTime start{.time_of_day = at.Checked([&] { return ParseTimeOfDay(text); }), .zone = zone};
  if (const auto days = item.Find("days")) {
    for (const YamlValue& day : days->Items()) start.days.set(ParseDay(day));
    if (start.days.none()) days->Refuse("days is empty; name some, or remove it for every day");
  } else {
    start.days.set();
  }
  if (const auto to = item.Find("to")) to->Refuse("a recurring event has no `to`; give its length, such as `for: 2h`");
  return {start, item.Require("for", "2h").Span(1s, 7 * 24h)};
}

Event ParseOneOff(const YamlValue& item, const std::string& zone) {
  if (item.Find("at") || item.Find("days")) item.Refuse("an event has either `from`, or `at` and `days`; remove one");
  const auto time_of = [&](const YamlValue& value) {
    const std::string text = value.Text();
    return value.Checked([&] { return ParseTimeIn(zone, text); });
  };
  const Timestamp start = time_of(*item.Find("from"));
  const auto to = item.Find("to");
  if (!to) return {start, item.Require("for", "2h").Span(1s, 366 * 24h)};
  if (item.Find("for")) to->Refuse("`to` and `for` both say when the event ends; remove one");
  if (time_of(*to) <= start) to->Refuse("`to` is not after `from`; swap or correct them");
  return {start, time_of(*to) - start};
}

Event ParseEvent(const YamlValue& item) {
  item.AllowKeys({"from", "to", "days", "at", "for", "timezone", "min", "factor"});
  std::string zone = "UTC";
  if (const auto name = item.Find("timezone")) {
    zone = name->Text();
    name->Checked([&] { CheckZone(zone); });
  }
  Event event = item.Find("from") ? ParseOneOff(item, zone) : ParseRecurring(item, zone);
  const auto min = item.Find("min");
  const auto factor = item.Find("factor");
  if (!min && !factor) item.Refuse("the event does nothing; add a floor such as `min: 20`, or `factor: 3`");
  if (min) event.min = min->WholeNumber(1, kMostReplicas);
  if (factor) event.factor = factor->Number(1, 1000);
  return event;
}

}  // namespace

std::vector<Event> ParseEvents(const YamlValue& list) {
  const std::vector<YamlValue> items = list.Items();
  if (items.size() > kMostEvents) list.Refuse(fmt::format("there are over {} events; remove past ones", kMostEvents));
  std::vector<Event> events(items.size());
  std::transform(items.begin(), items.end(), events.begin(), ParseEvent);
  return events;
}

}  // namespace foresail
