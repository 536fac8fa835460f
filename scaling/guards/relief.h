#pragma once

#include "scaling/guards/guard.h"

namespace foresail {

struct RunningMean {
  double sum = 0;
  int count = 0;

  void Add(double value) { *this = {sum + value, count + 1}; }
  double Value() const { return sum / std::max(count, 1); }
  void Persist(auto& archive) { archive(sum, count); }
};

// One spell of a broken goal.
struct Breach {
  Timestamp began;
  Timestamp last_seen;
  std::optional<Timestamp> relief_began;
  RunningMean unrelieved;  // The logarithm of the signal in the first round, and then in those with the most replicas.
  RunningMean relieved;

  void Persist(auto& archive) { archive(began, last_seen, relief_began, unrelieved, relieved); }
};

// Adds replicas while the goal is broken at a load that they should carry: a quarter more in each round, up to about
// twice as many. If that does not help, the load is not the cause, and they go again.
class ReliefGuard {
 public:
  std::optional<Floor> Keep(const Moment& moment);

  void Persist(auto& archive) { archive(breach_, overloaded_until_, kept_, kept_until_); }

 private:
  std::optional<double> Factor(Timestamp now, Duration round, double severity);

  std::optional<Breach> breach_;
  Timestamp overloaded_until_;  // The signal may show an overload, for which the policy has added replicas.
  int kept_ = 0;
  Timestamp kept_until_;
};

}  // namespace foresail
