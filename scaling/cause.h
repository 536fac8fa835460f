#pragma once

#include <array>
#include <string_view>

namespace foresail {

// What set the count.
enum class Cause {
  kLiveLoad,
  kForecast,
  kMin,
  kMax,
  kHold,
  kSteady,
  kFloor,
  kEvent,
  kScaleDownLimit,
  kIncident,
  kGoal,
  kUnhealthy,
  kRecovering,      // After a gap, the load may be a rate over part of its window.
  kReadingHistory,  // There is no telling yet what the present count is for.
  kImpaired,        // The history, a setting or a rule that shares the goal is out of date.
  kStalled,         // No new sample has come when one was due.
  kNoTotal,         // The load may fall just because replicas are added.
  kPinned,          // The load is at its ceiling, and the demand may be more.
  kMissingTerms,
  kUnconfirmed,
  kUntuned,
  kNoLoad,  // The last count stands for a while.
};

constexpr std::string_view NameOf(Cause cause) {
  return std::array{
      "live_load", "forecast",         "min",       "max",    "hold",           "steady",      "floor",
      "event",     "scale_down_limit", "incident",  "goal",   "unhealthy",      "recovering",  "reading_history",
      "impaired",  "stalled",          "not_total", "pinned", "missing_inputs", "unconfirmed", "untuned",
      "no_load"}[static_cast<std::size_t>(cause)];
}

}  // namespace foresail
