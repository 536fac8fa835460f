#pragma once

#include "scaling/guards/guard.h"

namespace foresail {

// How long before now Observation::foreseen should have been forecast.
inline constexpr Duration kIncidentNotice = std::chrono::minutes(5);

// An incident begins when the load falls far below what was foreseen, as in an outage upstream. The count is kept for
// the load's return, until the fall is taken for the new normal. Where such falls keep turning out to last, as
// when long surges end, they are routine and no incident.
class IncidentGuard {
 public:
  std::optional<Floor> Keep(const Moment& moment);

  void Persist(auto& archive) {
    archive(began_, foreseen_, wary_until_, burst_began_, load_before_burst_, kept_, kept_at_, lasting_falls_);
  }

 private:
  std::optional<double> MissingLoad(const Moment& moment) const;

  std::optional<Timestamp> began_;
  double foreseen_ = 0;
  Timestamp wary_until_;
  Timestamp burst_began_;
  double load_before_burst_ = 0;
  int kept_ = 0;
  Timestamp kept_at_;
  double lasting_falls_ = 0;  // A fading count.
};

}  // namespace foresail
