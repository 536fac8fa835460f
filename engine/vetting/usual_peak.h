#pragma once

#include <optional>
#include <vector>

#include "series/time.h"

namespace foresail {

// The highest load that a series has reached in three different quarters of a day, so that no one event sets it, even
// if it comes in waves. A young series has only the quarters that it has had a load in.
class UsualPeak {
 public:
  explicit UsualPeak(Duration memory = {}) : memory_(memory) {}

  // In order of time.
  void Add(Timestamp time, double load);

  // The load was above the ceiling, too briefly to be believed. Such spikes are the series' own if they keep coming,
  // and are not as tall as a wrong sample's.
  void AddSpike(Timestamp time, double height);

  // The load has moved to a new level, which is usual from now on.
  void Shift(Timestamp time, double load);

  // Nothing until there has been a load above 0.
  std::optional<double> value() const { return value_; }

  void Persist(auto& archive) { archive(memory_, quarters_, spikes_, value_); }

 private:
  struct Quarter {
    std::int32_t index = 0;
    float peak = 0;

    void Persist(auto& archive) { archive(index, peak); }
  };

  void Prune();

  Duration memory_;
  std::vector<Quarter> quarters_;  // Oldest first, without those that can never again be among the highest three.
  std::vector<Timestamp> spikes_;
  std::optional<double> value_;
};

}  // namespace foresail
