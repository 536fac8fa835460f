#pragma once

#include <optional>
#include <vector>

#include "series/time.h"

namespace foresail {

// The sudden rises of the last hour. Rises that follow one another within a minute are one burst.
class Bursts {
 public:
  struct Burst {
    Timestamp began;
    Timestamp last_seen;
    double load_before = 0;

    void Persist(auto& archive) { archive(began, last_seen, load_before); }
  };

  // Returns whether a burst is under way, or was within the last minute.
  bool See(Timestamp now, bool rising, double load);

  std::size_t count() const { return bursts_.size(); }
  const Burst* latest() const { return bursts_.empty() ? nullptr : &bursts_.back(); }

  void Persist(auto& archive) { archive(bursts_, time_, load_, level_); }

 private:
  std::vector<Burst> bursts_;
  std::optional<Timestamp> time_;  // Of the last load.
  double load_ = 0;
  double level_ = 0;  // The load without its noise.
};

}  // namespace foresail
