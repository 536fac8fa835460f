#include "bench/paper/dataset.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bench/paper/moments.h"
#include "io/trace/trace.h"
#include "series/error.h"

namespace foresail::paper {
namespace {

// `time` is within the trace.
double ValueAt(const Trace& trace, Timestamp time) {
  const auto after = std::ranges::lower_bound(trace.samples, time, {}, &Trace::Sample::time);
  if (after->time == time) return after->value;
  const auto before = std::prev(after);
  const double share = std::chrono::duration<double>(time - before->time) / (after->time - before->time);
  return std::lerp(before->value, after->value, share);
}

}  // namespace

std::vector<Column> ReadColumns(const std::filesystem::path& path, const std::vector<std::string>& names,
                                Duration step) {
  std::vector<Trace> traces;
  Timestamp first = Timestamp::min();
  Timestamp last = Timestamp::max();
  for (const std::string& name : names) {
    const Trace& trace = traces.emplace_back(ReadTrace(path, {.column = name}));
    first = std::max(first, trace.samples.front().time);
    last = std::min(last, trace.samples.back().time);
  }

  std::vector<Column> columns;
  for (const Trace& trace : traces) {
    if ((last - first) / step >= 2 * std::ssize(trace.samples)) {
      throw InputError(fmt::format("{}: column {} lacks most of its rows; it needs one every {}", path.string(),
                                   trace.column, FormatDuration(step)));
    }
    Column& column = columns.emplace_back();
    for (Timestamp time = first; time <= last; time += step) column.push_back(ValueAt(trace, time));
  }
  return columns;
}

Split SplitByShare(int rows) {
  const int validation = rows * 7 / 10;
  const int test = rows * 8 / 10;
  return {{0, validation}, {validation, test}, {test, rows}};
}

Dataset Standardise(std::vector<Column> columns, const Split& split) {
  Dataset data{.columns = std::move(columns), .split = split};
  for (Column& column : data.columns) {
    if (std::ssize(column) < split.test.end) {
      throw InputError(fmt::format("has {} rows, and needs {}; use the whole trace", column.size(), split.test.end));
    }
    const Moments moments = MomentsOf({column.begin() + split.training.begin, column.begin() + split.training.end});
    if (!std::isnormal(moments.variance)) {
      throw InputError("has a column that does not vary over the training rows; use the whole trace");
    }
    const double deviation = data.deviations.emplace_back(std::sqrt(moments.variance));
    for (double& value : column) value = (value - moments.mean) / deviation;
  }
  return data;
}

}  // namespace foresail::paper
