#pragma once

#include "series/history.h"

namespace foresail {

// Scheduled jobs are most often hourly, so this stands until a series shows another.
inline constexpr Duration kDefaultCycle = std::chrono::hours(1);

// The period, up to half a day, at which the load's changes repeat best in the few days before `end`.
Duration FindCycle(const History& load, Duration step, StepIndex end);

}  // namespace foresail
