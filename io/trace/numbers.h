#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/trace/csv.h"

namespace foresail::trace {

// Whether `text` is one of the ways in which programs write "no value".
bool IsGap(std::string_view text);

// Whether `text` is a number with either decimal mark, perhaps with a unit.
bool IsNumber(std::string_view text);

struct Numbers {
  std::vector<double> values;  // Of each cell, with any multiple such as K applied, and NaN for a gap.
  Cell unit;                   // What follows the multiple, and the first line that has it.
};

// `separator` is the file's, which hints at its decimal mark.
// Throws LineError for a cell that is no number, is ambiguous, or has another unit than the rest.
Numbers ReadNumbers(std::span<const Cell> cells, char separator);

}  // namespace foresail::trace
