#pragma once

#include <vector>

#include "scaling/tuning/shadow.h"
#include "scaling/tuning/tactics.h"

namespace foresail {

// Chooses one series' tactic. Each runs a simulated deployment on the forecasts that were really made, and the one that
// has lately served the objective at least cost is chosen.
class Tuner {
 public:
  Tuner() = default;
  // Each later call must be given the same policy, but for its events.
  Tuner(const Policy& policy, Duration step, bool has_slo);

  // One step of history, in order: its load, and the forecast and the events at its end, which is `seen.now`.
  void Learn(const Policy& policy, Observation seen);

  Tuning Best() const;

  void Persist(auto& archive) {
    archive(step_, tactics_, shadows_, usual_hpa_, quick_start_, load_, squared_load_, past_max_, highest_,
            learnt_until_, steps_, best_, shortfall_);
  }

 private:
  void ForEachShadow(const auto& visit);
  void BeginPeriod();
  void Serve(const Policy& policy, const Observation& seen);
  void Follow(const Policy& policy, Observation seen, Duration startup);
  void Choose(double objective);
  std::optional<Shortfall> ShortfallOfBest(double objective) const;
  double TypicalLoad() const;

  Duration step_{};
  Tactics tactics_;
  std::vector<Shadow> shadows_;  // One for each.
  Shadow usual_hpa_;
  Shadow quick_start_;  // The best tactic, were new replicas ready at once.
  Tally load_;
  Tally squared_load_;
  Tally past_max_;  // The load that not even `max` replicas could serve.
  double highest_ = 0;
  Timestamp learnt_until_;
  std::int64_t steps_ = 0;
  std::size_t best_ = 0;
  std::optional<Shortfall> shortfall_;
};

}  // namespace foresail
