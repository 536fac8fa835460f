#include "io/trace/loads.h"

#include <fmt/format.h>

#include <cmath>
#include <optional>
#include <set>

#include "io/trace/numbers.h"
#include "io/trace/units.h"
#include "series/series.h"

namespace foresail::trace {
namespace {

Conversion ConversionOf(const LoadColumn& column, const Cell& unit) {
  try {
    return ConversionFor(unit.text, column.heading);
  } catch (const InputError& error) {
    throw LineError(unit.line, error.what());
  }
}

void RefuseToSumOtherUnits(const Cell& unit, const Cell& first) {
  if (unit.text == first.text) return;
  throw LineError(unit.line, fmt::format("values in {} cannot be added to values in {}; give --column only the "
                                         "columns that hold the load",
                                         Quoted(unit.text), Quoted(first.text)));
}

}  // namespace

std::vector<double> ReadLoads(std::span<const LoadColumn> columns, char separator, std::vector<std::string>& notes) {
  std::vector<double> loads(columns.front().cells.size(), kGap);
  std::optional<Cell> first_unit;
  std::set<std::pair<double, double>> noted;  // A note for each of a hundred pods would say no more.
  for (const LoadColumn& column : columns) {
    const Numbers numbers = ReadNumbers(column.cells, separator);
    if (!numbers.unit.text.empty()) {
      if (!first_unit) first_unit = numbers.unit;
      RefuseToSumOtherUnits(numbers.unit, *first_unit);
    }
    const Conversion conversion = ConversionOf(column, numbers.unit);
    if (!conversion.note.empty() && noted.emplace(conversion.multiple, conversion.seconds).second) {
      notes.push_back(conversion.note);
    }
    for (std::size_t row = 0; row < loads.size(); ++row) {
      if (std::isnan(numbers.values[row])) continue;
      loads[row] = (std::isnan(loads[row]) ? 0 : loads[row]) + conversion.Apply(numbers.values[row]);
      if (std::isfinite(loads[row])) continue;
      const Cell& cell = column.cells[row];
      throw LineError(cell.line, fmt::format("{} is too large for a load; correct it", Quoted(cell.text)));
    }
  }
  return loads;
}

}  // namespace foresail::trace
