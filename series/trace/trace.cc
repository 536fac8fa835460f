#include "series/trace/trace.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "series/files.h"
#include "series/text.h"
#include "series/trace/csv.h"
#include "series/trace/layout.h"
#include "series/trace/numbers.h"
#include "series/trace/times.h"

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

struct Columns {
  std::vector<Cell> times;
  std::vector<Cell> loads;
};

// A first row whose time is damaged must not pass for a heading.
bool ResemblesData(const Row& row, const Layout& layout) {
  return IsNumber(row[layout.load_column]) && layout.TimeIn(row).find_first_of("0123456789") != std::string::npos;
}

void RefuseExtraCells(const Row& row, const Layout& layout) {
  for (std::size_t column = layout.width; column < row.cells.size(); ++column) {
    if (row[column].empty()) continue;
    throw LineError(row.line, fmt::format("has {} cells, but the table has {} columns; give each column a heading, and "
                                          "put quotes around a value that holds the separator",
                                          row.cells.size(), layout.width));
  }
}

Columns CutColumns(std::string_view text, const Layout& layout, std::vector<std::string>& notes) {
  Columns columns;
  Omissions titles;
  ForEachRow(text, layout.separator, [&](const Row& row) {
    if (ResemblesData(row, layout) || (row.line >= layout.first_line && row.cells != layout.header.cells)) {
      RefuseExtraCells(row, layout);
      columns.times.push_back({row.line, layout.TimeIn(row)});
      columns.loads.push_back({row.line, std::string(row[layout.load_column])});
    } else if (row.line != layout.header.line && !row[0].starts_with("sep=")) {
      titles.Add(row.line);
    }
    return true;
  });
  titles.Report("titles or headings", notes);
  return columns;
}

Trace Parse(std::string_view text, const TraceOptions& options) {
  if (text.find('\0') != std::string_view::npos) throw InputError("is not UTF-8 text; save it as \"CSV UTF-8\"");
  text = WithoutByteOrderMark(text);

  const Layout layout = FindLayout(text, options.column);
  Trace trace{.column = layout.NameOf(layout.load_column)};
  trace.has_other_columns = layout.width > (layout.clock_follows ? 3 : 2);
  const Columns cells = CutColumns(text, layout, trace.notes);
  const std::vector<Timestamp> times = ReadTimes(cells.times, options.timezone);
  const std::vector<double> loads = ReadNumbers(cells.loads, layout.separator);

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
    throw LineError(layout.first_line,
                    fmt::format("column {} has no values; choose another with --column", Quoted(trace.column)));
  }
  gaps.Report("no value", trace.notes);
  repeats.Report("the same time and value as another row", trace.notes);
  return trace;
}

}  // namespace
}  // namespace trace

Trace ReadTrace(const std::filesystem::path& path, const TraceOptions& options) {
  const std::string text = ReadFile(path, kMaxTraceBytes);
  try {
    return trace::Parse(text, options);
  } catch (const trace::LineError& error) {
    throw InputError(fmt::format("{}:{}: {}", path.string(), error.line(), error.what()));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

}  // namespace foresail
