#pragma once

#include <span>
#include <string>
#include <vector>

#include "io/trace/csv.h"

namespace foresail::trace {

struct LoadColumn {
  std::string heading;  // It may name the unit.
  std::vector<Cell> cells;
};

// The load in each row: the sum of the columns that have a value there, or NaN if none has. Rates become per second,
// which `notes` tells. The columns are equally long, and `separator` is the file's. Throws LineError.
std::vector<double> ReadLoads(std::span<const LoadColumn> columns, char separator, std::vector<std::string>& notes);

}  // namespace foresail::trace
