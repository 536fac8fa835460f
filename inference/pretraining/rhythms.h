#pragma once

#include "inference/pretraining/curves.h"
#include "series/time.h"

// The parts of a generated load that keep to a clock.
namespace foresail::pretraining {

// The steps that a load is generated for. The first starts at midnight, UTC.
struct Grid {
  Duration step;
  StepIndex first = 0;
  Index length = 0;

  Index PerDay() const { return std::chrono::days(1) / step; }
  double Minutes(double minutes) const { return minutes * 60 / Seconds(step); }
};

// The logarithm of what people ask of a service: days, weekends, and the odd day that is like no other.
Curve DailyLife(Dice& dice, const Grid& grid);

// Work that runs at the same times each day, with a height of about 1.
Curve DailyJobs(Dice& dice, const Grid& grid);

// Work that runs every few minutes or hours, likewise.
Curve PeriodicJob(Dice& dice, const Grid& grid);

}  // namespace foresail::pretraining
