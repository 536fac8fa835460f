#include "io/trace/trace.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "io/files.h"
#include "io/text.h"
#include "io/trace/csv.h"
#include "io/trace/layout.h"
#include "io/trace/load_columns.h"
#include "io/trace/loads.h"
#include "io/trace/numbers.h"
#include "io/trace/query_output.h"
#include "io/trace/times.h"

namespace foresail {
namespace trace {
namespace {

// Rows that gave no sample, all for one reason.
class Omissions {
 public:
  void Add(int line) {
    first_line_ = count_ == 0 ? line : std::min(first_line_, line);
    ++count_;
  }

  void Report(std::string_view reason, std::vector<std::string>& notes) const {
    if (count_ == 1) notes.push_back(fmt::format("left out line {}: {}", first_line_, reason));
    if (count_ > 1) notes.push_back(fmt::format("left out {} rows, from line {}: {}", count_, first_line_, reason));
  }

 private:
  int count_ = 0;
  int first_line_ = 0;
};

// The cells that matter, whatever kind of file they came from.
struct Table {
  std::vector<Cell> times;
  std::vector<LoadColumn> loads;
  char separator = ',';
};

// A first row whose time is damaged must not pass for a heading.
bool ResemblesData(const Row& row, const Layout& layout, std::size_t load_column) {
  return IsNumber(row[load_column]) && layout.TimeIn(row).find_first_of("0123456789") != std::string::npos;
}

void RefuseExtraCells(const Row& row, const Layout& layout) {
  for (std::size_t column = layout.width; column < row.cells.size(); ++column) {
    if (row[column].empty()) continue;
    throw LineError(row.line, fmt::format("has {} cells, but the table has {} columns; give each column a heading, and "
                                          "put quotes around a value that holds the separator",
                                          row.cells.size(), layout.width));
  }
}

std::string NameOfSum(const Layout& layout, const std::vector<std::size_t>& columns) {
  constexpr std::size_t kMostNamed = 4;
  std::string name = layout.NameOf(columns.front());
  for (std::size_t i = 1; i < std::min(columns.size(), kMostNamed); ++i) name += " + " + layout.NameOf(columns[i]);
  return columns.size() > kMostNamed ? fmt::format("{} + {} more", name, columns.size() - kMostNamed) : name;
}

// Each of these two fills in what `trace` says of its source.
Table TableOfCsv(std::string_view text, const std::string& choice, Trace& trace) {
  const Layout layout = FindLayout(text);
  const std::vector<std::size_t> columns = ChooseLoadColumns(text, layout, choice);
  trace.column = NameOfSum(layout, columns);
  trace.has_other_columns = layout.width > columns.size() + (layout.clock_follows ? 2 : 1);

  Table table{.separator = layout.separator};
  for (const std::size_t column : columns) table.loads.push_back({.heading = layout.DescriptionOf(column)});
  Omissions titles;
  ForEachRow(text, layout.separator, [&](const Row& row) {
    if ((row.line >= layout.first_line && row.cells != layout.header.cells) ||
        ResemblesData(row, layout, columns.front())) {
      RefuseExtraCells(row, layout);
      table.times.push_back({row.line, layout.TimeIn(row)});
      for (std::size_t i = 0; i < columns.size(); ++i) {
        table.loads[i].cells.push_back({row.line, std::string(row[columns[i]])});
      }
    } else if (row.line != layout.header.line && !row[0].starts_with("sep=")) {
      titles.Add(row.line);
    }
    return true;
  });
  titles.Report("titles or headings", trace.notes);
  return table;
}

Table TableOfQuery(PrintedSeries series, const std::string& choice, Trace& trace) {
  if (!choice.empty()) throw InputError("is the result of a Prometheus query, which has no columns; remove --column");
  if (std::ranges::all_of(series.values, IsGap, &Cell::text)) {
    throw InputError("is the result of a Prometheus query that is never a number; look for a division by zero in it");
  }
  trace.column = "value";
  Table table{.times = std::move(series.times)};
  table.loads.push_back({.cells = std::move(series.values)});  // No heading: --prometheus.url converts no unit either.
  return table;
}

Trace Parse(std::string_view text, const TraceOptions& options) {
  Trace trace;
  std::optional<PrintedSeries> series = ReadQueryOutput(text);
  const Table cells =
      series ? TableOfQuery(std::move(*series), options.column, trace) : TableOfCsv(text, options.column, trace);
  const std::vector<Timestamp> times = ReadTimes(cells.times, options);
  const std::vector<double> loads = ReadLoads(cells.loads, cells.separator, trace.notes);

  std::vector<std::size_t> order(times.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t row) { return times[row]; });

  Omissions gaps;
  Omissions repeats;
  int kept_line = 0;
  for (const std::size_t row : order) {
    const int line = cells.times[row].line;
    if (std::isnan(loads[row])) {
      gaps.Add(line);
    } else if (trace.samples.empty() || trace.samples.back().time != times[row]) {
      trace.samples.push_back({times[row], loads[row]});
      kept_line = line;
    } else if (trace.samples.back().value == loads[row]) {
      repeats.Add(line);
    } else {
      throw LineError(line, fmt::format("{} has another value on line {}; export one row for each time, summed over "
                                        "series, or give --timezone if the clocks went back",
                                        Quoted(cells.times[row].text), kept_line));
    }
  }
  if (trace.samples.empty()) {
    throw LineError(cells.times.front().line,
                    fmt::format("column {} has no values; choose another with --column", Quoted(trace.column)));
  }
  gaps.Report("no value", trace.notes);
  repeats.Report("the same time and value as another row", trace.notes);
  return trace;
}

}  // namespace
}  // namespace trace

Trace ReadTrace(const std::filesystem::path& path, const TraceOptions& options) {
  const std::optional<std::string> text = DecodeText(ReadFile(path, kMaxTraceBytes));
  try {
    if (!text) throw InputError("is not text; unpack it if it is compressed, or save it as CSV if it is a workbook");
    return trace::Parse(*text, options);
  } catch (const trace::LineError& error) {
    throw InputError(fmt::format("{}:{}: {}", path.string(), error.line(), error.what()));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

}  // namespace foresail
