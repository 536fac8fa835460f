#include "io/trace/load_columns.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>

#include "io/text.h"
#include "io/trace/numbers.h"

namespace foresail::trace {
namespace {

std::string ListColumns(const Layout& layout, const std::vector<std::size_t>& columns) {
  constexpr std::size_t kMostListed = 12;
  std::vector<std::string> names;
  for (const std::size_t column : columns) {
    if (names.size() < kMostListed) names.push_back(Quoted(layout.NameOf(column)));
  }
  return fmt::format("{}{}", fmt::join(names, ", "), columns.size() > kMostListed ? " and more" : "");
}

std::vector<std::size_t> ColumnsBesideTime(const Layout& layout) {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < layout.width; ++column) {
    const bool is_time = column == layout.time_column || (layout.clock_follows && column == layout.time_column + 1);
    if (!is_time) columns.push_back(column);
  }
  return columns;
}

int HeaderLine(const Layout& layout) { return layout.header.cells.empty() ? layout.first_line : layout.header.line; }

// What pandas puts first is only the number of the row.
bool NumbersTheRows(const Layout& layout, std::size_t column) {
  const std::string_view heading = layout.header[column];
  return column == 0 && !layout.header.cells.empty() &&
         (heading.empty() || heading == "index" || heading == "Unnamed: 0");
}

std::optional<std::size_t> NamedColumn(const Layout& layout, const std::string& name) {
  const std::vector<std::size_t> columns = ColumnsBesideTime(layout);
  const std::function<bool(std::size_t)> tests[] = {
      [&](std::size_t column) { return layout.header[column] == name; },
      [&](std::size_t column) {
        return std::ranges::any_of(layout.preamble,
                                   [&](const Row& row) { return Lowercase(row[column]) == Lowercase(name); });
      },
      [&](std::size_t column) { return std::to_string(column + 1) == name; },
  };
  for (const auto& matches : tests) {
    const auto count = std::ranges::count_if(columns, matches);
    if (count == 1) return *std::ranges::find_if(columns, matches);
    if (count > 1) {
      throw LineError(
          HeaderLine(layout),
          fmt::format("{} columns are named {}; give --column a position, counted from 1", count, Quoted(name)));
    }
  }
  return std::nullopt;
}

// Judges by the whole file, because a series may begin late.
std::vector<std::size_t> NumericColumns(std::string_view text, const Layout& layout) {
  std::vector<std::size_t> numbers(layout.width);
  std::vector<std::size_t> words(layout.width);
  std::vector<std::size_t> columns = ColumnsBesideTime(layout);
  ForEachRow(text, layout.separator, [&](const Row& row) {
    if (row.line < layout.first_line) return true;
    for (const std::size_t column : columns) {
      if (column >= row.cells.size()) break;
      if (!IsGap(row[column])) ++(IsNumber(row[column]) ? numbers : words)[column];
    }
    return true;
  });
  std::erase_if(columns, [&](std::size_t column) { return numbers[column] == 0 || numbers[column] < words[column]; });
  return columns;
}

std::size_t DefaultColumn(std::string_view text, const Layout& layout) {
  std::vector<std::size_t> columns = NumericColumns(text, layout);
  if (const auto after = std::ranges::upper_bound(columns, layout.time_column); after != columns.end()) return *after;

  // The time may come last.
  if (NumbersTheRows(layout, 0)) std::erase(columns, 0);
  if (columns.empty()) {
    throw LineError(
        layout.first_line,
        "there are times but no column of numbers; put the load beside them, after a comma, semicolon or tab");
  }
  if (columns.size() > 1) {
    throw LineError(layout.first_line,
                    fmt::format("no numbers follow the time; give --column one of {}", ListColumns(layout, columns)));
  }
  return columns.front();
}

// In `pattern`, only * is special: headings hold PromQL's brackets.
bool Matches(std::string_view pattern, std::string_view heading) {
  std::size_t star = pattern.find('*');
  if (!heading.starts_with(pattern.substr(0, star))) return false;
  heading.remove_prefix(star);
  pattern.remove_prefix(star + 1);
  for (; (star = pattern.find('*')) != std::string_view::npos; pattern.remove_prefix(star + 1)) {
    const std::size_t found = heading.find(pattern.substr(0, star));
    if (found == std::string_view::npos) return false;
    heading.remove_prefix(found + star);
  }
  return heading.ends_with(pattern);
}

// Empty if there are none.
std::vector<std::size_t> ColumnsCalled(std::string_view text, const Layout& layout, const std::string& name) {
  if (const std::optional<std::size_t> column = NamedColumn(layout, name)) return {*column};
  if (name.find('*') == std::string::npos) return {};
  std::vector<std::size_t> columns = NumericColumns(text, layout);
  std::erase_if(columns, [&](std::size_t column) {
    const std::string heading = Lowercase(layout.header[column]);
    const bool is_total = heading == "sum" || heading == "total" || heading.starts_with("total ") ||
                          heading == "grand total";  // It would count the load twice.
    return is_total || NumbersTheRows(layout, column) || !Matches(Lowercase(name), heading);
  });
  return columns;
}

}  // namespace

std::vector<std::size_t> ChooseLoadColumns(std::string_view text, const Layout& layout, const std::string& choice) {
  if (choice.empty()) return {DefaultColumn(text, layout)};
  // A heading may hold commas of its own.
  if (std::vector<std::size_t> columns = ColumnsCalled(text, layout, choice); !columns.empty()) return columns;

  std::set<std::size_t> chosen;
  for (std::size_t begin = 0, end = 0; end < choice.size(); begin = choice.find_first_not_of(' ', end + 1)) {
    end = std::min(choice.find(',', begin), choice.size());
    const std::string name = begin < end ? choice.substr(begin, end - begin) : "";
    const std::vector<std::size_t> columns = ColumnsCalled(text, layout, name);
    if (name.empty() || columns.empty()) {
      throw LineError(HeaderLine(layout), fmt::format("no column of loads is named {}; give --column one of {}",
                                                      Quoted(name), ListColumns(layout, ColumnsBesideTime(layout))));
    }
    chosen.insert(columns.begin(), columns.end());
  }
  return {chosen.begin(), chosen.end()};
}

}  // namespace foresail::trace
