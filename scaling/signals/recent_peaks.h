#pragma once

#include <algorithm>
#include <vector>

#include "series/time.h"

namespace foresail {

// Of the values that were added, those that are still the highest since some time.
template <typename Value, typename Time = Timestamp>
class RecentPeaks {
 public:
  struct Peak {
    Time time;
    Value value{};

    void Persist(auto& archive) { archive(time, value); }
  };

  void Add(Time time, Value value) {
    auto later = peaks_.end();
    while (later != peaks_.begin() && std::prev(later)->time > time) --later;
    if (later != peaks_.end() && later->value >= value) return;
    auto lower = later;
    while (lower != peaks_.begin() && std::prev(lower)->value <= value) --lower;
    peaks_.insert(peaks_.erase(lower, later), {time, value});
  }

  // The highest after `time`, or else the last. There must be one.
  const Peak& After(Time time) const {
    return *std::find_if(peaks_.begin(), peaks_.end() - 1, [&](const Peak& peak) { return peak.time > time; });
  }

  void ForgetUntil(Time time) {
    peaks_.erase(peaks_.begin(),
                 std::find_if(peaks_.begin(), peaks_.end(), [&](const Peak& peak) { return peak.time > time; }));
  }

  void ShrinkToFit() { peaks_.shrink_to_fit(); }

  const std::vector<Peak>& all() const { return peaks_; }

  void Persist(auto& archive) { archive(peaks_); }

 private:
  std::vector<Peak> peaks_;  // Each is later and lower than the one before.
};

}  // namespace foresail
