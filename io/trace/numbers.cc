#include "io/trace/numbers.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <optional>

#include "io/text.h"
#include "io/trace/units.h"
#include "series/series.h"

namespace foresail::trace {
namespace {

constexpr std::string_view kGaps[] = {"",     "-",         "na",  "n/a",  "<na>", "nan",      "-nan",      "null",
                                      "none", "undefined", "inf", "+inf", "-inf", "infinity", "-infinity", "no data"};

struct Quantity {
  double value = 0;
  std::string_view unit;
};

bool IsDigit(char c) { return c >= '0' && c <= '9'; }

std::string_view TakeDigits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, IsDigit));
  text.remove_prefix(digits.size());
  return digits;
}

bool Take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool TakeSpace(std::string_view& text) { return Take(text, " ") || Take(text, "\u00a0") || Take(text, "\u202f"); }

// Takes a number off the front of `text`, and returns it as from_chars reads it.
std::string TakeNumeral(std::string_view& text, char decimal_mark) {
  std::string numeral = Take(text, "-") ? "-" : "";
  if (numeral.empty()) Take(text, "+");
  const std::string_view lead = TakeDigits(text);
  numeral += lead;
  if (!lead.empty() && lead.size() <= 3 && lead.front() != '0') {
    for (auto rest = text; Take(rest, decimal_mark == '.' ? "," : ".") || Take(rest, "'") || TakeSpace(rest);) {
      const std::string_view thousands = TakeDigits(rest);
      if (thousands.size() != 3) break;
      numeral += thousands;
      text = rest;
    }
  }
  if (Take(text, {&decimal_mark, 1})) numeral.append(".").append(TakeDigits(text));
  if (auto rest = text; Take(rest, "e") || Take(rest, "E")) {
    if (!Take(rest, "+")) Take(rest, "-");
    if (!TakeDigits(rest).empty()) {
      numeral.append(text.begin(), rest.begin());
      text = rest;
    }
  }
  return numeral;
}

// Digits belong only in the period of a rate, as in req/5m.
bool IsUnit(std::string_view text) {
  if (text.empty() || text == "%") return true;
  const bool is_word = std::isalpha(static_cast<unsigned char>(text.front())) != 0;
  const bool is_bare_rate = text.size() > 1 && text.front() == '/' && !IsDigit(text[1]);
  const std::string_view counted = text.substr(0, std::min(text.find('/'), text.find("per ")));
  return (is_word || is_bare_rate) && std::ranges::none_of(counted, IsDigit);
}

// Reads values as dashboards show them too: "1.2 K", "35 req/s", "1.2K req/s", "3 MiB".
std::optional<Quantity> ParseQuantity(std::string_view text, char decimal_mark) {
  const std::string numeral = TakeNumeral(text, decimal_mark);
  double value = 0;
  if (std::from_chars(numeral.data(), numeral.data() + numeral.size(), value).ec != std::errc{}) return std::nullopt;
  TakeSpace(text);
  value *= TakeMultiple(text);
  TakeSpace(text);
  if (!IsUnit(text) || !std::isfinite(value)) return std::nullopt;
  return Quantity{value, text};
}

// Stops at the first cell that is neither a gap nor a number with this decimal mark.
std::vector<Quantity> ReadAll(std::span<const Cell> cells, char decimal_mark) {
  std::vector<Quantity> quantities;
  for (const Cell& cell : cells) {
    const auto quantity = IsGap(cell.text) ? Quantity{.value = kGap} : ParseQuantity(cell.text, decimal_mark);
    if (!quantity) break;
    quantities.push_back(*quantity);
  }
  return quantities;
}

void RefuseIfReadingsDiffer(std::span<const Cell> cells, std::span<const Quantity> one,
                            std::span<const Quantity> other) {
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (std::isnan(one[i].value) || one[i].value == other[i].value) continue;
    throw LineError(cells[i].line, fmt::format("{} could be {} or {}, and no other row settles it; export with commas "
                                               "between columns, a decimal point and no thousands separators",
                                               Quoted(cells[i].text), one[i].value, other[i].value));
  }
}

Cell CommonUnit(std::span<const Cell> cells, std::span<const Quantity> quantities) {
  std::optional<std::size_t> first;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (std::isnan(quantities[i].value) || quantities[i].value == 0) continue;  // Zero is the same in any unit.
    if (!first) first = i;
    if (quantities[i].unit == quantities[*first].unit) continue;
    throw LineError(cells[i].line, fmt::format("{} has another unit than {} on line {}; export unformatted values",
                                               Quoted(cells[i].text), Quoted(cells[*first].text), cells[*first].line));
  }
  return first ? Cell{cells[*first].line, std::string(quantities[*first].unit)} : Cell{};
}

}  // namespace

bool IsGap(std::string_view text) {
  if (!text.empty() && IsDigit(text.front())) return false;
  const bool is_spreadsheet_error = text == "#N/A" || (text.starts_with('#') && text.ends_with('!'));
  return is_spreadsheet_error || std::ranges::find(kGaps, Lowercase(text)) != std::end(kGaps);
}

bool IsNumber(std::string_view text) { return ParseQuantity(text, '.') || ParseQuantity(text, ','); }

Numbers ReadNumbers(std::span<const Cell> cells, char separator) {
  std::vector<Quantity> quantities = ReadAll(cells, '.');
  // Semicolons separate columns where the comma is the decimal mark. Elsewhere 1.234 needs no second thought.
  const auto has_comma = [](const Cell& cell) { return cell.text.find(',') != std::string::npos; };
  if (separator == ';' || quantities.size() < cells.size() || std::ranges::any_of(cells, has_comma)) {
    std::vector<Quantity> others = ReadAll(cells, ',');
    if (quantities.size() == cells.size() && others.size() == cells.size()) {
      RefuseIfReadingsDiffer(cells, quantities, others);
    }
    if (others.size() > quantities.size()) quantities = std::move(others);
  }
  if (quantities.size() < cells.size()) {
    const Cell& cell = cells[quantities.size()];
    throw LineError(cell.line, fmt::format("{} is not a number like those around it; correct it, or empty the cell",
                                           Quoted(cell.text)));
  }
  Numbers numbers{.values = std::vector<double>(quantities.size()), .unit = CommonUnit(cells, quantities)};
  std::ranges::transform(quantities, numbers.values.begin(), &Quantity::value);
  return numbers;
}

}  // namespace foresail::trace
