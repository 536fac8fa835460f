#pragma once

#include <string>
#include <vector>

#include "io/json.h"
#include "simulation/backtest.h"
#include "simulation/report/page.h"

namespace foresail {

// A backtest's figures, in the forms that the command line and the page share.

// What was scored, in a sentence.
std::string DescribeScope(const Backtest& backtest);

inline constexpr std::string_view kFiguresLegend =
    "Error is the median's and pinball the loss of p90 and p99, both over the error of repeating the last value. Lower "
    "is better.";

TextTable ModelTable(const Backtest& backtest);
// A row for each model and step ahead, or an even choice of the steps where there are many.
TextTable AheadTable(const Backtest& backtest);
TextTable SeriesTable(const Backtest& backtest);

// The fields of an object.
void WriteBacktest(const Backtest& backtest, JsonWriter& json);

}  // namespace foresail
