#include "io/trace/date_spelling.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "io/text.h"

namespace foresail::trace {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

// In order: spaces and direction marks, halves of the day, words between date and clock, and words within them.
constexpr std::pair<std::string_view, std::string_view> kRespellings[] = {
    {"\u00a0", " "}, {"\u202f", " "}, {"\u200e", ""},    {"\u200f", ""}, {"a.m.", "AM"}, {"p.m.", "PM"},
    {"a. m.", "AM"}, {"p. m.", "PM"}, {"π.μ.", "AM"},    {"μ.μ.", "PM"}, {"上午", "AM"}, {"下午", "PM"},
    {"午前", "AM"},  {"午後", "PM"},  {"오전", "AM"},    {"오후", "PM"}, {" at ", " "},  {" @ ", " "},
    {" klo ", " "},  {" г.", ""},     {" ч.", ""},       {"年", "-"},    {"月", "-"},    {"日", ""},
    {" h ", ":"},    {" min ", ":"},  {"Sept ", "Sep "},
};
constexpr std::string_view kWeekdays[] = {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};

bool IsDigit(unsigned char c) { return std::isdigit(c) != 0; }
bool IsUpper(unsigned char c) { return std::isupper(c) != 0; }

void ReplaceAll(std::string& text, std::string_view from, std::string_view to) {
  for (std::size_t at = text.find(from); at != kNone; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
}

std::string_view Trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" ,"), text.size()));
  return text.substr(0, text.find_last_not_of(" ,") + 1);
}

std::string_view WithoutWeekday(std::string_view text) {
  const std::string word = Lowercase(text.substr(0, text.find_first_of(" ,")));
  const auto matches = [&](std::string_view day) { return word.size() >= 3 && day.starts_with(word); };
  return std::ranges::any_of(kWeekdays, matches) ? Trimmed(text.substr(word.size())) : text;
}

// Where 9:30 begins or, as Denmark and Finland write it after the date, 9.30.
std::size_t FindClock(std::string_view text) {
  for (const char mark : {':', '.'}) {
    for (std::size_t at = text.find(mark, 1); at != kNone && at + 2 < text.size(); at = text.find(mark, at + 1)) {
      if (!IsDigit(text[at - 1]) || !IsDigit(text[at + 1]) || !IsDigit(text[at + 2])) continue;
      const std::size_t begin = at > 1 && IsDigit(text[at - 2]) ? at - 2 : at - 1;
      if (mark == ':' || (begin >= std::string_view("1.1.26 ").size() && text[begin - 1] == ' ')) return begin;
    }
  }
  return kNone;
}

std::string PlainClock(std::string_view printed) {
  std::string clock(printed);
  if (clock.find(':') == kNone) {
    for (int colons = 0; colons < 2 && clock.find('.') != kNone; ++colons) clock[clock.find('.')] = ':';
  }
  std::ranges::replace(clock, ',', '.');
  return clock;
}

// Without the spaces and last dot of "31. 1. 2026." and "2026. 01. 31.", or the T of ISO 8601.
std::string PlainDay(std::string_view printed) {
  std::string day(Trimmed(printed));
  ReplaceAll(day, ". ", ".");
  if (day.ends_with('.') || day.ends_with('T')) {
    day.pop_back();
  }
  return day;
}

// AM or PM stands after the clock or, in East Asia, before it.
std::string TakeHalfOfDay(std::string_view& before, std::string_view& after) {
  for (const std::string_view half : {"am", "pm"}) {
    if (Lowercase(after.substr(0, after.find(' '))) == half) {
      after = Trimmed(after.substr(half.size()));
    } else if (Lowercase(before).ends_with(half)) {
      before.remove_suffix(half.size());
    } else {
      continue;
    }
    return half == "am" ? " AM" : " PM";
  }
  return "";
}

// From GMT+0100 (Central European Standard Time), UTC-5, or Go's +0100 CET.
std::string PlainOffset(std::string_view zone) {
  if (zone == "UTC" || zone == "GMT" || zone == "(UTC)") return "Z";
  if (zone.starts_with("UTC") || zone.starts_with("GMT")) zone = Trimmed(zone.substr(3));
  if (!zone.starts_with('+') && !zone.starts_with('-')) return std::string(zone);
  const std::string_view name = Trimmed(zone.substr(std::min(zone.find(' '), zone.size())));
  const bool is_name = name.starts_with('(') || std::ranges::all_of(name, IsUpper);
  std::string offset(is_name ? zone.substr(0, zone.find(' ')) : zone);
  if (offset.size() == 2 || offset.find(':') == 2) offset.insert(1, "0");
  return offset;
}

}  // namespace

PlainDate Respell(std::string_view printed) {
  std::string respelled(printed);
  if (std::ranges::any_of(printed, [](unsigned char c) { return c == '@' || c > 'Z'; })) {  // Most dates have no words.
    for (const auto& [from, to] : kRespellings) ReplaceAll(respelled, from, to);
  }
  const std::string_view text = WithoutWeekday(respelled);
  const std::size_t begin = FindClock(text);
  if (begin == kNone) return {.text = PlainDay(text)};

  const std::size_t end = std::min(text.find_first_not_of("0123456789:.,", begin), text.size());
  std::string clock = PlainClock(Trimmed(text.substr(begin, end - begin)));
  std::string_view before = Trimmed(text.substr(0, begin));
  std::string_view after = Trimmed(text.substr(end));
  if (after == "s") after = {};  // French Canada's 9 h 30 min 15 s.
  clock += TakeHalfOfDay(before, after);
  if (before.empty()) std::swap(before, after);
  // With hour12: false, Chrome calls the first hour of an American day 24.
  if (clock.starts_with("24:") && before.find('/') != kNone && text.substr(0, begin).ends_with(", ")) {
    clock.replace(0, 2, "00");
  }

  PlainDate plain{.text = fmt::format("{} {}", PlainDay(before), clock)};
  if (const std::string zone = PlainOffset(after); zone.size() > 2 && std::ranges::all_of(zone, IsUpper)) {
    plain.zone_name = zone;
  } else if (!zone.empty()) {
    plain.text += " " + zone;
  }
  return plain;
}

bool HasClock(std::string_view text) { return text.find(':') != kNone && FindClock(text) != kNone; }

}  // namespace foresail::trace
