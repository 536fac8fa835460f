#pragma once

#include "series/calendar.h"
#include "series/history.h"

namespace foresail {

// The clock that a load keeps to: a calendar's, and any change of the clocks that only the load has shown.
struct LocalClock {
  using Time = std::chrono::local_time<Duration>;

  Calendar calendar;  // A setting, so it is not saved.
  Timestamp changed_at;
  Duration changed_by{};  // Forward.

  Duration OffsetAt(Timestamp time) const {
    return calendar.OffsetAt(time) + (time >= changed_at ? changed_by : Duration{});
  }
  Time At(Timestamp time) const { return Time(time.time_since_epoch() + OffsetAt(time)); }

  void Persist(auto& archive) { archive(changed_at, changed_by); }
};

// Looks in the steps before `end` for a time from which the load's days have run an hour earlier or later than before.
// That takes two days to believe, or one just after clocks have changed somewhere.
LocalClock FindClock(const Calendar& calendar, const History& load, Duration step, StepIndex end);

}  // namespace foresail
