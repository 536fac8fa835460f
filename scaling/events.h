#pragma once

#include <span>
#include <variant>

#include "series/calendar.h"

namespace foresail {

// A window in which the user knows of load that the history cannot show.
struct Event {
  std::variant<Timestamp, WeeklyTime> start;
  Duration length{};  // As it elapses, whatever the clocks do.
  int min = 0;
  double factor = 1;  // On the ordinary load.
  std::string name;   // May be empty.

  bool operator==(const Event&) const = default;
};

// The events that ask for the most. Either may be null.
struct EventEffect {
  const Event* with_min = nullptr;
  const Event* with_factor = nullptr;
  Timestamp factor_start;
  bool factor_is_usual = false;  // It comes on most days, so the usual day has its load in it.
};

// Of the events that are on at some time in [from, to]. A factor under 1 counts only if it is on throughout.
EventEffect EffectOf(std::span<const Event> events, Timestamp from, Timestamp to);

}  // namespace foresail
