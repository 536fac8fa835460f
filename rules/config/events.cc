#include "rules/config/events.h"

#include <array>

#include "io/text.h"
#include "rules/config/almanac.h"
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

constexpr std::size_t kLongestName = 100;

std::string ParseName(const YamlValue& value) {
  std::string name = value.Text();
  if (name.size() > kLongestName || std::any_of(name.begin(), name.end(), [](unsigned char c) { return c < ' '; })) {
    value.Refuse(fmt::format("an event's name must be one line of at most {} bytes; shorten it", kLongestName));
  }
  return name;
}

// All but its effect.
Event ParseTimes(const YamlValue& item, const std::string& default_zone) {
  const std::string zone = ParseZone(item, default_zone);
  Event event = item.Find("from") ? ParseOneOff(item, zone) : ParseRecurring(item, zone);
  if (const auto name = item.Find("name")) event.name = ParseName(*name);
  return event;
}

Event WithEffect(const YamlValue& item, Event event) {
  if (const auto min = item.Find("min")) event.min = min->WholeNumber(1, kMostReplicas);
  if (const auto factor = item.Find("factor")) event.factor = factor->Number(0, 1000);
  return event;
}

void AllowEventKeys(const YamlValue& item) {
  item.AllowKeys({"name", "from", "to", "days", "at", "for", "timezone", "min", "factor"});
}

// Of two with one name, the later is that of the rule's own file.
Event SharedEvent(const YamlValue& name, std::span<const Event> shared) {
  const auto found =
      std::find_if(shared.rbegin(), shared.rend(), [&](const Event& one) { return one.name == name.Text(); });
  if (found != shared.rend()) return *found;
  std::string known;
  for (const Event& event : shared)
    known += fmt::format("{}{}", known.empty() ? "name one of " : "", event.name + ", ");
  name.Refuse(fmt::format(
      "no shared event is named \"{}\"; {}add it to `events` at the top of the file, or give its times here",
      name.Text(), known));
}

Event ParseEvent(const YamlValue& item, const std::string& zone, std::span<const Event> shared) {
  if (!item.IsMapping()) return SharedEvent(item, shared);
  AllowEventKeys(item);
  const std::array kTimeKeys{"from", "to", "days", "at", "for", "timezone"};
  const bool has_times =
      std::any_of(kTimeKeys.begin(), kTimeKeys.end(), [&](const char* key) { return item.Find(key).has_value(); });
  const auto name = item.Find("name");
  const bool is_shared =
      name && std::any_of(shared.begin(), shared.end(), [&](const Event& one) { return one.name == name->Text(); });
  if (is_shared && has_times && !item.Find("from") && !item.Find("at")) {
    item.Refuse(
        "a rule can change only the min and factor of a shared event; remove the rest, or give all its times here");
  }
  return WithEffect(item, name && !has_times ? SharedEvent(*name, shared) : ParseTimes(item, zone));
}

std::vector<YamlValue> ItemsOf(const YamlValue& list) {
  std::vector<YamlValue> items = list.Items();
  if (items.size() > kMostEvents) list.Refuse(fmt::format("there are over {} events; remove past ones", kMostEvents));
  return items;
}

}  // namespace

std::vector<Event> ParseSharedEvents(const YamlValue& list, const std::string& zone) {
  std::vector<Event> events;
  for (const YamlValue& item : ItemsOf(list)) {
    AllowEventKeys(item);
    const YamlValue name = item.Require("name", "black-friday");
    if (std::any_of(events.begin(), events.end(), [&](const Event& one) { return one.name == name.Text(); })) {
      name.Refuse(fmt::format("another event is named \"{}\"; rename one", name.Text()));
    }
    events.push_back(WithEffect(item, ParseTimes(item, zone)));
  }
  return events;
}

std::vector<Event> ParseEvents(const YamlValue& list, const std::string& zone, std::span<const Event> shared,
                               std::optional<double> max) {
  std::vector<Event> events;
  for (const YamlValue& item : ItemsOf(list)) {
    const Event& event = events.emplace_back(ParseEvent(item, zone, shared));
    if (event.min == 0 && event.factor == 1 && !(item.IsMapping() && item.Find("factor"))) {
      item.Refuse("the event does nothing; add a floor such as `min: 20`, or `factor: 3`");
    }
    if (max && event.min > *max) {
      item.Refuse(fmt::format("the event's min {} is above max {}; lower its min or raise max", event.min, *max));
    }
  }
  return events;
}

}  // namespace foresail
