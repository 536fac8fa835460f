#include "io/trace/layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "io/trace/date_spelling.h"
#include "io/trace/times.h"

namespace foresail::trace {
namespace {

constexpr std::size_t kRowsExamined = 100;
constexpr std::size_t kMaxColumns = 1000;

std::vector<Row> FirstRows(std::string_view text, char separator) {
  std::vector<Row> rows;
  try {
    ForEachRow(text, separator, [&](const Row& row) {
      rows.push_back(row);
      return rows.size() < kRowsExamined && row.cells.size() <= kMaxColumns;
    });
  } catch (const LineError&) {
    // Quotes seldom pair up under the wrong separator. Under the right one, reading the file will report it.
  }
  if (!rows.empty() && rows.back().cells.size() > kMaxColumns) {
    throw LineError(rows.back().line,
                    fmt::format("has over {} columns, which is the limit; export fewer series", kMaxColumns));
  }
  return rows;
}

// How much a column looks like the time column. A load in bytes can pass for Unix time, and so can an export date.
struct Evidence {
  bool common = false;  // Most rows have a time there.
  bool varies = false;
  bool dates = false;
  bool evenly_spaced = false;
  bool found = false;

  auto Rank() const { return std::tuple(common, varies, dates, evenly_spaced, found); }
};

Evidence Examine(const std::vector<Row>& rows, std::size_t column) {
  Evidence evidence;
  std::set<Timestamp> times;
  std::size_t count = 0;
  for (const Row& row : rows) {
    if (const auto time = GuessTime(row[column])) {
      times.insert(*time);
      evidence.dates |= !AsUnixTime(row[column]);
      ++count;
    }
  }
  std::map<Duration, std::size_t> spacings;
  for (auto time = times.begin(); time != times.end() && std::next(time) != times.end(); ++time) {
    const std::size_t alike = ++spacings[*std::next(time) - *time];
    evidence.evenly_spaced |= alike * 2 >= times.size();
  }
  evidence.common = count * 2 >= rows.size() && count > 0;
  evidence.varies = times.size() > 1;
  evidence.found = count > 0;
  return evidence;
}

// Blames a cell that is meant as a time, if there is one.
[[noreturn]] void RefuseWithoutTimes(std::string_view text) {
  const std::vector<Row> rows = FirstRows(text, ',');
  if (rows.empty() && text.find('"') == std::string_view::npos) throw InputError("is empty; export it again");
  if (rows.size() == 1 && text.find_first_of("0123456789") == std::string_view::npos) {
    throw InputError("has a header but no rows; export it again, for a time range that has data");
  }
  if (!rows.empty()) {
    const Row& row = rows[rows.size() / 2];  // Below any titles.
    if (const auto cell = std::ranges::find_if(row.cells, HasClock); cell != row.cells.end()) {
      throw LineError(row.line, fmt::format("{} has a time of day, but no date and zone that can be read: a date needs "
                                            "a year from 1990 to 2099, and a month in digits or in English; write it "
                                            "as 2026-11-27T09:30:00Z",
                                            Quoted(*cell)));
    }
  }
  throw InputError(fmt::format(
      "has no column of times in its first {} rows; it needs rows such as 2026-11-27T09:30:00Z,120, with dates or "
      "Unix times from 1990 on (in a spreadsheet, format the column as dates)",
      kRowsExamined));
}

// Sets the separator and the time column, and returns the first rows.
std::vector<Row> FindTimeColumn(std::string_view text, Layout& layout) {
  Evidence best;
  std::vector<Row> best_rows;
  for (const char separator : {',', ';', '\t', '|'}) {
    const std::vector<Row> rows = FirstRows(text, separator);
    std::size_t width = 0;
    for (const Row& row : rows) width = std::max(width, row.cells.size());
    for (std::size_t column = 0; column < width; ++column) {
      if (const Evidence evidence = Examine(rows, column); evidence.Rank() > best.Rank()) {
        std::tie(best, best_rows, layout.separator, layout.time_column) = std::tie(evidence, rows, separator, column);
      }
    }
  }
  if (!best.found) RefuseWithoutTimes(text);
  return best_rows;
}

void FindHeader(const std::vector<Row>& rows, Layout& layout) {
  const std::size_t time = layout.time_column;
  const auto first = std::ranges::find_if(rows, [&](const Row& row) { return GuessTime(row[time]).has_value(); });
  layout.first_line = first->line;
  layout.preamble.assign(rows.begin(), first);
  layout.clock_follows = GuessTime(fmt::format("{} {}", (*first)[time], (*first)[time + 1])) &&
                         (*first)[time].find(':') == std::string_view::npos &&
                         (*first)[time + 1].find(':') != std::string_view::npos;

  const auto is_units = [](const std::string& cell) { return cell.starts_with('(') || cell.starts_with('['); };
  for (const Row& row : layout.preamble) {
    if (row.cells.size() > 1 && (layout.header.cells.empty() || std::ranges::none_of(row.cells, is_units))) {
      layout.header = row;
    }
  }
  if (layout.clock_follows && layout.header.cells.size() == 2 && first->cells.size() == 3 && time < 2) {
    // The comma of an unquoted "1/31/2026, 9:30 AM" made two columns under one heading.
    for (Row* row : {&layout.header, &*std::ranges::find(layout.preamble, layout.header.line, &Row::line)}) {
      row->cells.emplace(row->cells.begin() + static_cast<std::ptrdiff_t>(time) + 1);
    }
  }
  layout.width = (layout.header.cells.empty() ? *first : layout.header).cells.size();
}

}  // namespace

std::string Layout::TimeIn(const Row& row) const {
  return clock_follows ? fmt::format("{} {}", row[time_column], row[time_column + 1]) : std::string(row[time_column]);
}

std::string Layout::NameOf(std::size_t column) const {
  return header[column].empty() ? std::to_string(column + 1) : std::string(header[column]);
}

std::string Layout::DescriptionOf(std::size_t column) const {
  std::vector<std::string_view> parts;
  for (const Row& row : preamble) {
    if (row.cells.size() > 1 && !row[column].empty()) parts.push_back(row[column]);
  }
  return fmt::to_string(fmt::join(parts, " "));
}

Layout FindLayout(std::string_view text) {
  Layout layout;
  FindHeader(FindTimeColumn(text, layout), layout);
  return layout;
}

}  // namespace foresail::trace
