#pragma once

#include <deque>

#include "scaling/hpa/calculator.h"
#include "scaling/queueing/slo.h"

namespace foresail {

// The HPA's period, and so the simulation's.
inline constexpr Duration kTick = std::chrono::seconds(15);

struct DeploymentModel {
  double capacity = 1;     // The load at which a pod is always busy, and uses all the CPU that it may.
  std::optional<Slo> slo;  // Without one, what is late is the load beyond the capacity of the ready pods.
  Duration startup = std::chrono::minutes(2);
  Duration metrics_delay = kTick;  // From the start of the tick that a pod's sample is of, until the HPA reads it.
  double cpu_limit = 1;            // Over the request.
  double patience = 30;            // The seconds that a request waits in the backlog before it gives up.
};

// What came of one tick.
struct Served {
  double late = 0;  // Of the load.
  bool under_provisioned = false;
  double utilisation = 0;
  double backlog_wait = 0;  // In seconds, on top of the queueing at a steady load.
};

// Simulated pods, which start late, behind a backlog.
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

  int replicas() const { return replicas_; }
  int ready() const { return ready_; }                           // After Serve, those that served.
  double backlog() const { return backlog_ * model_.capacity; }  // In requests.

 private:
  struct Cohort {
    Timestamp started;
    int count = 0;
  };
  struct Usage {
    Timestamp start;
    double utilisation = 0;
    double load = 0;
  };

  void CountReady();
  bool MeetsGoal(double load, double backlog_wait) const;

  DeploymentModel model_;
  Timestamp now_;
  int replicas_;
  int ready_;
  int settled_;                 // Ready before the oldest usage.
  std::deque<Cohort> cohorts_;  // The rest, oldest first.
  std::deque<Usage> usages_;    // Of a ready pod, in each tick of the metrics' delay.
  std::vector<PodGroup> groups_;
  double backlog_ = 0;  // In seconds of one pod's work.
};

}  // namespace foresail
