#pragma once

#include <string>

#include "simulation/backtest.h"
#include "simulation/report/output.h"

namespace foresail {

// One HTML page that needs nothing else.
std::string RenderBacktestPage(const Backtest& backtest, const Subject& subject);

}  // namespace foresail
