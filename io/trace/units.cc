#include "io/trace/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <optional>
#include <span>
#include <vector>

#include "io/text.h"
#include "io/trace/csv.h"

namespace foresail::trace {
namespace {

// A factor, and its spellings with a space around each.
struct Factor {
  std::string_view spellings;
  double value;
};

constexpr Factor kPrefixes[] = {{" k K ", 1e3},   {" M Mil ", 1e6}, {" G Bil bn ", 1e9}, {" T Tri ", 1e12},
                                {" Ki ", 0x1p10}, {" Mi ", 0x1p20}, {" Gi ", 0x1p30},    {" Ti ", 0x1p40}};
constexpr Factor kNumberWords[] = {
    {" thousand thousands ", 1e3}, {" million millions ", 1e6}, {" billion billions ", 1e9}};
constexpr Factor kPeriods[] = {
    {" ms millisecond ", 1e-3},      {" s sec secs second seconds ", 1}, {" m min mins minute minutes ", 60},
    {" h hr hrs hour hours ", 3600}, {" d day days ", 86'400},           {" wk week weeks ", 604'800},
    {" month ", 2'629'746}};
constexpr Factor kRateAbbreviations[] = {{" rps qps tps cps wps eps mps pps bps iops hz ", 1},
                                         {" rpm qpm tpm cpm wpm epm mpm opm ", 60},
                                         {" rph qph tph ", 3600},
                                         {" rpd qpd tpd ", 86'400}};
// What dashboards count. Only these take a prefix without a space, or "Tasks" would be 10^12 asks.
constexpr std::string_view kCounted = " bit bits io rd wr op ops req reqs request requests evt evts msg msgs rec rows ";

bool IsAmong(std::string_view word, std::string_view spellings) {
  if (word.empty()) return false;
  for (std::size_t at = spellings.find(word, 1); at != std::string_view::npos; at = spellings.find(word, at + 1)) {
    if (spellings[at - 1] == ' ' && spellings.substr(at + word.size()).starts_with(' ')) return true;
  }
  return false;
}

std::optional<double> Find(std::span<const Factor> factors, std::string_view word) {
  const auto found = std::ranges::find_if(factors, [&](const Factor& f) { return IsAmong(word, f.spellings); });
  return found == factors.end() ? std::nullopt : std::optional(found->value);
}

bool IsLetter(unsigned char c) { return std::isalpha(c) != 0; }
bool IsLower(unsigned char c) { return std::islower(c) != 0; }
bool IsDigit(unsigned char c) { return std::isdigit(c) != 0; }

std::string_view LeadingLetters(std::string_view text) {
  return {text.begin(), std::ranges::find_if_not(text, IsLetter)};
}

bool TakesPrefix(std::string_view word) {
  if (word.size() == 1) return IsAmong(word, " B b c p ");  // Bytes, bits, counts and packets.
  return IsAmong(Lowercase(word), kCounted) || Find(kRateAbbreviations, Lowercase(word));
}

struct Word {
  std::string text;  // In lower case: letters, digits, a slash or an asterisk.
  char before = ' ';
  char after = ' ';

  // Unlike the "day" of shop/day-planner.
  bool EndsPhrase() const { return std::string_view(" ,./()[]{").find(after) != std::string_view::npos; }
};

// Splits snake_case and CamelCase too. Labels in braces are left out: their values name no unit.
std::vector<Word> WordsOf(std::string_view text) {
  std::vector<Word> words;
  for (std::size_t begin = 0, end = 1; begin < text.size(); begin = end++) {
    const char first = text[begin];
    if (first == '{') end = std::min(text.find('}', begin), text.size());
    if (!IsLetter(first) && !IsDigit(first) && first != '/' && first != '*') continue;
    const auto continues = [&](char last, char next) {
      return IsDigit(last) ? IsDigit(next) : IsLetter(last) && IsLetter(next) && (IsLower(next) || !IsLower(last));
    };
    while (end < text.size() && continues(text[end - 1], text[end])) ++end;
    words.push_back({Lowercase(text.substr(begin, end - begin)), begin > 0 ? text[begin - 1] : ' ',
                     end < text.size() ? text[end] : ' '});
  }
  return words;
}

// The seconds in a period such as "min" or "5 min", if `words` begin with one.
std::optional<double> PeriodAt(std::span<const Word> words, bool must_end_phrase) {
  double count = 1;
  if (!words.empty() && IsDigit(words[0].text[0])) {
    std::from_chars(words[0].text.data(), words[0].text.data() + words[0].text.size(), count);
    words = words.subspan(1);
  }
  if (words.empty() || count == 0 || (must_end_phrase && !words[0].EndsPhrase())) return std::nullopt;
  const std::optional<double> seconds = Find(kPeriods, words[0].text);
  return seconds ? std::optional(count * *seconds) : std::nullopt;
}

// The seconds of the first rate in `words`: req/m, per hour, rpm.
std::optional<double> FindPeriod(std::span<const Word> words) {
  for (std::size_t i = 0; i < words.size(); ++i) {
    const Word& word = words[i];
    std::optional<double> seconds;
    if (word.text == "/" || word.text == "per") {
      seconds = PeriodAt(words.subspan(i + 1), word.text == "/");
    } else if (word.EndsPhrase() && !IsDigit(word.before)) {
      seconds = Find(kRateAbbreviations, word.text);
    }
    if (seconds) return seconds;
  }
  return std::nullopt;
}

// A heading may be a URL's path, a namespace/name or a query, in which what looks like a unit is not the values'.
bool MayNameUnit(std::span<const Word> words) {
  for (std::size_t i = 0; i + 1 < words.size(); ++i) {
    const Word& next = words[i + 1];
    if (words[i].text != "/" && words[i].text != "*") continue;
    if (IsDigit(next.text[0]) && !PeriodAt(words.subspan(i + 1), true)) return false;  // As in per_minute / 60.
    const bool begins_path = (words[i].before == ' ' || words[i].before == ':') && words[i].after != ' ';
    if (begins_path && !(i > 0 && IsAmong(words[i - 1].text, kCounted))) return false;
    if (i > 0 && next.text.size() == 1 && Find(kPeriods, next.text)) {
      const std::string& counted = words[i - 1].text;
      return counted.ends_with('s') || counted == "1" || TakesPrefix(counted) || TakesPrefix(counted.substr(1));
    }
  }
  return true;
}

// As in "requests (thousands)", "load [k]" or "kreq/s". The MB of "traffic (MB/s)" is a unit in its own right.
double MultipleIn(std::span<const Word> heading) {
  for (const Word& word : heading) {
    if (const auto factor = Find(kNumberWords, word.text); factor && word.EndsPhrase()) return *factor;
    const bool bracketed = word.before == '(' || word.before == '[';
    if ((word.text == "k" && bracketed && word.EndsPhrase()) || IsAmong(word.text, " kreq kreqs krps krpm kqps ")) {
      return 1e3;
    }
  }
  return 1;
}

}  // namespace

double TakeMultiple(std::string_view& unit) {
  const std::string_view word = LeadingLetters(unit);
  const auto take = [&](std::size_t size, double factor) {
    unit.remove_prefix(size);
    return factor;
  };
  if (word.empty()) return 1;
  if (unit.starts_with("B ")) return take(1, 1e9);  // Grafana's "1.2B req/s". Alone, a B is bytes.
  if (const auto factor = Find(kPrefixes, word)) return take(word.size(), *factor);
  if (const auto factor = Find(kNumberWords, Lowercase(word))) return take(word.size(), *factor);
  for (const std::size_t size : {2, 1}) {
    const auto factor = size < word.size() ? Find(kPrefixes, word.substr(0, size)) : std::nullopt;
    if (factor && TakesPrefix(word.substr(size))) return take(size, *factor);
  }
  return 1;
}

Conversion ConversionFor(std::string_view unit, std::string_view heading) {
  const std::vector<Word> unit_words = WordsOf(unit);
  std::vector<Word> heading_words = WordsOf(heading);
  if (!MayNameUnit(heading_words)) heading_words.clear();

  const std::optional<double> of_cells = FindPeriod(unit_words);
  const std::optional<double> of_heading = FindPeriod(heading_words);
  if (!of_cells && std::ranges::any_of(unit_words, [](const Word& word) { return IsAmong(word.text, " / per "); })) {
    throw InputError(
        fmt::format("the unit {} is not a rate per second, minute, hour or day; export the total load in "
                    "one of those, or unformatted values",
                    Quoted(unit)));
  }
  if (of_cells && of_heading && *of_cells != *of_heading) {
    throw InputError(fmt::format("the values are in {}, but the heading {} names another rate; correct one of them",
                                 Quoted(unit), Quoted(heading)));
  }

  Conversion conversion{.multiple = unit.empty() ? MultipleIn(heading_words) : 1,
                        .seconds = of_cells.value_or(of_heading.value_or(1))};
  const std::string cause = of_cells ? "the unit is " + Quoted(unit) : "the heading is " + Quoted(heading);
  const std::string multiplied = fmt::format("multiplied by {}", conversion.multiple);
  if (conversion.seconds != 1) {
    conversion.note = fmt::format("{}, so the values are {}divided by {}; the load, and any --target, is per second",
                                  cause, conversion.multiple != 1 ? multiplied + " and " : "", conversion.seconds);
  } else if (conversion.multiple != 1) {
    conversion.note = fmt::format("{}, so the values are {}", cause, multiplied);
  } else if (!unit.empty() && !TakesPrefix(unit.substr(0, unit.size() - (unit.ends_with("/s") ? 2 : 0)))) {
    conversion.note = fmt::format("the unit {} is not converted; the load, and any --target, is in it", Quoted(unit));
  }
  return conversion;
}

}  // namespace foresail::trace
