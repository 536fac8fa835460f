#pragma once

#include <span>

#include "rules/live/snapshot.h"

namespace foresail {

// What workload.js draws of one series, as JSON. The load runs from `range.from`, and the forecast to `range.to`.
std::string ChartData(const RuleConfig& rule, const SeriesStatus& series, std::span<const CountChange> changes,
                      Timestamp now, TimeRange range);

}  // namespace foresail
