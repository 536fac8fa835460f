#pragma once

#include <string>
#include <vector>

#include "series/labels.h"

namespace foresail {

using TextTable = std::vector<std::vector<std::string>>;  // The first row is the heading.

// What a report is about.
struct Subject {
  std::string name;   // Short enough for a title.
  std::string query;  // May be empty.
};

// The last column of a CSV row, if there are several series. It starts with a brace, so no spreadsheet runs it.
inline std::string SeriesCell(const Labels& labels) {
  std::string quoted = ",\"";
  for (const char c : labels.ToString()) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace foresail
