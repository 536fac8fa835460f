#pragma once

#include <cmath>
#include <limits>
#include <vector>

#include "placement/plan.h"

namespace foresail::placement {

// The most of a limit that may be used. Sizes such as 0.1 do not add up exactly.
inline constexpr double kFull = 1 + 1e-9;

// Less is better, and no fit makes up for more excess. The default is worse than any plan's.
struct Score {
  double excess = std::numeric_limits<double>::max();  // Over the limits of machines and instances. 0 is feasible.
  double fit = std::numeric_limits<double>::max();

  bool operator<(const Score& other) const {
    constexpr double kRounding = 1e-12;
    if (std::abs(excess - other.excess) > kRounding * excess) return excess < other.excess;
    return fit < other.fit * (1 - kRounding);
  }
};

struct RequestCost {
  double latency = 0;       // T, in seconds.
  double resource_use = 0;  // RC.
  bool saturated = false;   // Some of it meets a queue that grows without end, so T serves only to compare plans.
};

struct Cost {
  Score score;
  double imbalance = 0;  // LB.
  std::vector<RequestCost> classes;
  std::vector<Resources> machines;  // The share of each that is in use.
  std::vector<double> utilisation;  // Of each instance, by the classes' loads.
};

// Over the classes.
RequestCost MeanByWeight(const Problem& problem, const Cost& cost);

// The cost model of Yang, Li and Fan (2025), for plans with shares too. docs/research/placement.md has its terms.
class CostModel {
 public:
  explicit CostModel(const Problem& problem);  // It must outlive the model.

  // Takes time by the size of the plan, not of the problem. The result lasts until the next call.
  const Cost& Evaluate(const Plan& plan);

 private:
  struct MachineShare {
    std::size_t machine;
    double share;
  };
  struct Hop {
    double seconds_per_byte;
    double seconds;
  };

  void Occupy(const Plan& plan, bool with_load);
  double WeighMachines();
  double Overload() const;
  void TimeRequests(const Plan& plan);
  double HopSeconds(std::size_t from_slot, std::size_t to_slot, double bytes) const;
  double Fit() const;

  const Problem& problem_;
  std::vector<Hop> hops_;               // From each machine to each.
  std::vector<RequestCost> reference_;  // What each class's costs are divided by.
  Cost cost_;

  std::vector<std::size_t> chosen_;  // The instances in the plan.
  std::vector<double> shares_;       // For each instance, over all slots.
  std::vector<std::vector<MachineShare>> slot_machines_;
  std::vector<double> slot_ends_;
};

}  // namespace foresail::placement
