#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "io/trace/csv.h"

namespace foresail::trace {

// Where in a file the table and its times are.
struct Layout {
  char separator = ',';
  std::vector<Row> preamble;  // The rows above the data: titles, headings, units.
  Row header;                 // One of those, or no cells.
  int first_line = 0;         // Of the data.
  std::size_t width = 0;
  std::size_t time_column = 0;
  bool clock_follows = false;  // The time column holds only the date, and the next one the time of day.

  std::string TimeIn(const Row& row) const;
  std::string NameOf(std::size_t column) const;
  std::string DescriptionOf(std::size_t column) const;  // Its heading, with any row of units.
};

// Throws InputError.
Layout FindLayout(std::string_view text);

}  // namespace foresail::trace
