#pragma once

#include <string>
#include <vector>

#include "series/labels.h"

namespace foresail {

using TextTable = std::vector<std::vector<std::string>>;  // The first row is the heading.

std::string HtmlTable(const TextTable& table);

// A report that needs no other file. `body` is HTML, `more_script` runs after what all reports share, and the rest is
// text.
std::string RenderReport(std::string_view command, std::string_view source, std::string_view body,
                         std::string_view more_script = {});

// The last column of a CSV row, if there are several series. It starts with a brace, so no spreadsheet runs it.
std::string SeriesCell(const Labels& labels);

}  // namespace foresail
