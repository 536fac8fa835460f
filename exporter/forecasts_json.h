#pragma once

#include <string>

#include "rules/live/snapshot.h"

namespace foresail {

// /api/v1/forecasts: every rule, or only the one named. docs/reference/routes.md gives the fields.
std::string RenderForecasts(const Snapshot& snapshot, std::string_view only_rule);

// A series' trail and forecast, for the status page's charts.
std::string RenderChartData(const RuleConfig& rule, const SeriesStatus& series);

}  // namespace foresail
