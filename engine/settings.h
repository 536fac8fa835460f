#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "inference/settings.h"
#include "scaling/policy.h"

namespace foresail {

// [from, to)
struct TimeRange {
  Timestamp from;
  Timestamp to;

  bool operator==(const TimeRange&) const = default;
};

// A range in the load's expression counts for no more than this, where we must wait it out.
inline constexpr Duration kLongestEcho = std::chrono::minutes(10);

// A silent series keeps its history over a weekend.
inline constexpr Duration kForgetAfter = std::chrono::days(3);

struct EngineSettings {
  ModelKind model = ModelKind::kAuto;
  Duration step = std::chrono::minutes(1);
  Duration horizon = std::chrono::minutes(15);
  Duration outlook = std::chrono::days(1);
  Duration history = std::chrono::days(14);
  int inputs = 0;
  Calendar calendar;
  std::vector<TimeRange> exclude;  // Not learnt from.
  Duration partial_for{};          // Nor is this much of a new series, whose rate is over part of its window.
  Duration confirm_after = std::chrono::seconds(90);  // A rise that lasts this long is more than one wrong sample.
  std::string not_total;                              // Why the load's expression is no total, going by its text.
  bool named_like_counter = false;                    // That rests on a name, which the values may belie.
  std::optional<Policy> policy;                       // Without one, the rule only forecasts.
  Duration keep_for = std::chrono::minutes(2);        // How long a recommendation outlives its load.
  std::size_t max_series = 20'000;
  std::uint64_t seed = 1;

  // Now is usually part of the way into the first step ahead, so it takes one step more to reach the horizon.
  ForecastSettings Forecasting() const { return {model, step, static_cast<int>(StepsIn(horizon, step)) + 1, inputs}; }

  bool Learns() const { return policy && policy->Learns(); }

  // How long the load takes to show a change in full.
  Duration SettlingTime() const { return policy ? std::min(policy->rate_window, kLongestEcho) : partial_for; }

  bool Excludes(StepIndex index) const {
    const Timestamp start = StartOf(index, step);
    return std::any_of(exclude.begin(), exclude.end(),
                       [&](const TimeRange& range) { return start < range.to && range.from < start + step; });
  }

  // A series with fewer steps than this has no forecast: its bounds would rest on too few errors.
  std::int64_t StepsToForecast() const { return StepsIn(horizon, step) + 15; }

  bool operator==(const EngineSettings&) const = default;
};

}  // namespace foresail
