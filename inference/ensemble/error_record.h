#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "inference/ensemble/fading_mean.h"
#include "inference/settings.h"

namespace foresail {

// The half hour of the day that a forecast was made in.
class TimeOfDay {
 public:
  static constexpr Duration kLength = std::chrono::minutes(30);
  static constexpr int kCount = std::chrono::days(1) / kLength;

  TimeOfDay() = default;
  explicit TimeOfDay(Duration since_a_midnight)
      : index_(static_cast<int>((since_a_midnight / kLength % kCount + kCount) % kCount)) {}

  int index() const { return index_; }

  void Persist(auto& archive) { archive(index_); }

 private:
  int index_ = 0;
};

// How wrong a forecast of one series has been: lately, for each step ahead, and at each time of day. The second
// remembers how hard yesterday's ramp was, which the first has forgotten by the time that it comes again.
class ErrorRecord {
 public:
  ErrorRecord() = default;
  ErrorRecord(const ForecastSettings& settings, Duration half_life);

  void Add(TimeOfDay origin, int ahead, float error) {
    recent_[ahead].Add(std::abs(error), recent_memory_);
    by_time_of_day_[origin.index()].Add(std::abs(error), slot_memory_);
  }

  // The absolute error to expect of a forecast made now, for each step ahead.
  void Expect(TimeOfDay origin, std::span<float> errors) const;

  void Persist(auto& archive) { archive(recent_memory_, slot_memory_, recent_, by_time_of_day_); }

 private:
  float recent_memory_ = 0;
  float slot_memory_ = 0;
  std::vector<FadingMean> recent_;  // [horizon]
  std::vector<FadingMean> by_time_of_day_;
};

}  // namespace foresail
