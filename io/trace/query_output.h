#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "io/trace/csv.h"

namespace foresail::trace {

// A series as Prometheus printed it, with a time and a value for each sample.
struct PrintedSeries {
  std::vector<Cell> times;
  std::vector<Cell> values;
};

// Reads a saved reply of /api/v1/query_range, or the output of `promtool query range`. Returns nothing if `text` is
// neither JSON nor from promtool. Throws InputError if it is, but does not hold exactly one series over time.
std::optional<PrintedSeries> ReadQueryOutput(std::string_view text);

}  // namespace foresail::trace
