#pragma once

#include "scaling/policies/risk.h"
#include "scaling/policy.h"

namespace foresail {

// Two loads, to be sized by the workload's target or its goal.
struct LoadPlan {
  double load = 0;
  double worth_keeping = 0;  // Replicas that run stay while this needs them, though none would be started for it.
};

// The default policy. It is ready for the load at which the replicas, and the price of what may be late, cost least.
class Planner {
 public:
  // There must be a forecast. Both arguments must outlive it.
  Planner(const Policy& policy, const Observation& seen);

  LoadPlan For(const Margin& margin) const;

 private:
  LoadPlan Reactive(double utilisation) const;
  LoadPlan Priced(double price) const;
  bool HasRoomAboveTarget() const;

  const Policy& policy_;
  const Observation& seen_;
  bool is_idle_;
  Distribution forecast_peak_;  // Until replicas that are asked for now can serve.
  Distribution peak_;           // With the live load.
  Risk risk_;
};

// What to size for, so that the live load takes this share of the replicas' capacity.
double ReactiveLoad(const Observation& seen, double utilisation);

}  // namespace foresail
