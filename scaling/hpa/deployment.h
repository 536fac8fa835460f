#pragma once

#include <deque>

#include "scaling/hpa/calculator.h"
#include "scaling/hpa/pods.h"

namespace foresail {

// Simulated pods, tick by tick, and what an HPA sees of them.
class SimulatedDeployment {
 public:
  // The first pods have long been serving `load`.
  SimulatedDeployment(const DeploymentModel& model, Timestamp now, int replicas, double load);

  // The pods that are newest go first.
  void Scale(int replicas);

  // Moves on by one tick.
  Served Serve(double load);

  // Valid until the next call. Each pod's own metric is its share of the load.
  ClusterView View();

  int replicas() const { return pods_.replicas(); }
  int ready() const { return ready_; }                                  // After Serve, those that served.
  double backlog() const { return pods_.backlog() * model_.capacity; }  // In requests.

 private:
  struct Usage {
    Timestamp start;
    double utilisation = 0;
    double load = 0;
  };

  DeploymentModel model_;
  Timestamp now_;
  Pods pods_;  // Those that were ready before the oldest usage are settled.
  int ready_;
  double share_of_spread_ = 0;
  std::deque<Usage> usages_;  // Of a ready pod, in each tick of the metrics' delay.
  std::vector<PodGroup> groups_;
};

}  // namespace foresail
