#pragma once

#include <algorithm>
#include <vector>

#include "series/time.h"

namespace foresail {

// Of the counts that were needed, those that are still the highest since some time.
class RecentPeaks {
 public:
  struct Peak {
    Timestamp time;
    int replicas = 0;

    void Persist(auto& archive) { archive(time, replicas); }
  };

  void Add(Timestamp time, int replicas) {
    auto later = peaks_.end();
    while (later != peaks_.begin() && std::prev(later)->time > time) --later;
    if (later != peaks_.end() && later->replicas >= replicas) return;
    auto lower = later;
    while (lower != peaks_.begin() && std::prev(lower)->replicas <= replicas) --lower;
    peaks_.insert(peaks_.erase(lower, later), {time, replicas});
  }

  void Add(const RecentPeaks& others) {
    for (const Peak& peak : others.peaks_) Add(peak.time, peak.replicas);
  }

  // The highest after `time`, or else the last. There must be one.
  const Peak& After(Timestamp time) const {
    return *std::find_if(peaks_.begin(), peaks_.end() - 1, [&](const Peak& peak) { return peak.time > time; });
  }

  void ForgetUntil(Timestamp time) {
    peaks_.erase(peaks_.begin(),
                 std::find_if(peaks_.begin(), peaks_.end(), [&](const Peak& peak) { return peak.time > time; }));
  }

  void Persist(auto& archive) { archive(peaks_); }

 private:
  std::vector<Peak> peaks_;  // Each is later and lower than the one before.
};

}  // namespace foresail
