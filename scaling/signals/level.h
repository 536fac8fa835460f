#pragma once

#include "scaling/policy.h"

namespace foresail {

// The load without its noise.
class LoadLevel {
 public:
  void See(const Observation& seen);

  // Both are 0 until a load has been seen.
  double quick() const { return quick_; }
  double slow() const { return slow_; }

  // The next step's p90 above its median, as a share of that.
  double noise() const { return noise_; }

  void Persist(auto& archive) { archive(time_, quick_, slow_, last_level_time_, noise_); }

 private:
  std::optional<Timestamp> time_;
  double quick_ = 0;
  double slow_ = 0;
  Timestamp last_level_time_;  // When the load was last not far below the level.
  double noise_ = 0;
};

}  // namespace foresail
