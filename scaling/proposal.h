#pragma once

#include <optional>

#include "scaling/hpa/pods.h"
#include "scaling/policies/foresail.h"
#include "scaling/policy.h"

namespace foresail {

// What the load and the forecast call for, before any hold. The counts are within the workload's min and max.
struct Proposal {
  int reactive = 0;
  std::optional<int> predictive;
  std::optional<double> planned_load;  // What `predictive` is sized for.
  bool is_for_event = false;
  double worth_keeping = 0;  // A load for which replicas stay, though none would be started.
  bool burst = false;
  int unbounded = 0;  // The larger count, had there been no min or max.
  int unbounded_reactive = 0;
  bool out_of_reach = false;  // There is a latency goal, and not even max would meet it.

  int Replicas() const { return std::max(reactive, predictive.value_or(0)); }
};

// The evaluation before this one.
struct Previous {
  double load = 0;
  std::optional<double> planned_load;
  int replicas = 0;       // Running now, as far as we know.
  int doubling_base = 0;  // The fewest that ran lately.
};

// With no other word on it, a target is this share of what a replica can serve.
inline constexpr double kUsualUtilisation = 0.7;

// The fewest replicas that carry `load` at `target` each, up to kMostReplicas.
int ReplicasFor(double load, double target);

// The replicas for a load, with headroom, by the workload's target or its goal. Not bounded.
int Size(const Policy& policy, const Workload& workload, double load);

// The load at which one replica is always busy.
double Capacity(const Workload& workload);

// A plan, as any event's factor changes it.
std::optional<LoadPlan> WithEvents(const Policy& policy, const Observation& seen, const std::optional<LoadPlan>& plan);

// How the workload's pods are simulated.
DeploymentModel ModelOf(const Policy& policy, const Workload& workload);

// The rule has a capacity alone, and no forecast sets a margin below it.
bool RunsAtUsualUtilisation(const Policy& policy, const Observation& seen);

// There is no load, none is forecast, and the workload may stop. There must be a forecast.
bool IsIdle(const Observation& seen);

// What each of so many replicas may carry. Under a latency goal it grows with their number, and may be nothing.
std::optional<double> LoadPerReplica(const Workload& workload, int replicas);

// The greatest load that a proposal would be sized for, headroom and all.
double SizedLoad(const Policy& policy, const Observation& seen);

Proposal Propose(const Policy& policy, const Observation& seen, const std::optional<Previous>& previous);

}  // namespace foresail
