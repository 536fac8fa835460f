#pragma once

#include <string>
#include <vector>

#include "io/json.h"
#include "simulation/backtest.h"
#include "simulation/report/output.h"

namespace foresail {

// A backtest's figures, in the forms that the command line and the page share.

// What was scored, in a sentence.
std::string DescribeScope(const Backtest& backtest);

inline constexpr std::string_view kFiguresLegend =
    "ERROR is the median forecast's error, divided by that of repeating the last value. PINBALL scores p90 and p99 in "
    "the same unit. Lower is better. The row smoothing is the baseline of the verdict: the moving average that suits "
    "the load best in hindsight.";

TextTable ModelTable(const Backtest& backtest);
// A row for each model and step ahead, or an even choice of the steps where there are many.
TextTable AheadTable(const Backtest& backtest);
TextTable SeriesTable(const Backtest& backtest);

// The fields of an object.
void WriteBacktest(const Backtest& backtest, JsonWriter& json);

}  // namespace foresail
