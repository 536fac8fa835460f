#pragma once

#include <optional>
#include <vector>

#include "scaling/queueing/slo.h"
#include "series/time.h"

namespace foresail {

// The HPA's period, and so the simulation's.
inline constexpr Duration kTick = std::chrono::seconds(15);

struct DeploymentModel {
  double capacity = 1;     // The load at which a pod is always busy, and uses all the CPU that it may.
  std::optional<Slo> slo;  // Without one, what is late is the load beyond the capacity of the ready pods.
  Duration startup = std::chrono::minutes(2);
  std::optional<Duration> quickest_startup;  // With this, pods take from this long to `startup`, evenly.
  Duration metrics_delay = kTick;     // From the start of the tick that a pod's sample is of, until the HPA reads it.
  double cpu_limit = 1;               // Over the request.
  double patience = 30;               // The seconds that a request waits in the backlog before it gives up.
  bool overload_is_all_late = false;  // Without a goal too, all of such a load is late, and not just its excess.
};

// What came of one stretch of time.
struct Served {
  double late = 0;  // Of the load.
  bool under_provisioned = false;
  double utilisation = 0;
  double backlog_wait = 0;  // In seconds, on top of the queueing at a steady load.
};

// Simulated pods, which start late, behind a backlog. Replay and the policy's tuning both run them.
class Pods {
 public:
  struct Cohort {
    Timestamp ready_at;
    int count = 0;

    void Persist(auto& archive) { archive(ready_at, count); }
  };

  // These have long been ready.
  explicit Pods(int replicas = 0) : replicas_(replicas), settled_(replicas) {}

  // The pods that are newest go first.
  void Scale(int replicas, Timestamp ready_at);

  // Those that are ready at `start` serve a steady load.
  Served Serve(const DeploymentModel& model, Timestamp start, Duration length, double load);

  // Forgets when those that were ready by `time` became so.
  void Settle(Timestamp time);

  void ShrinkToFit() { cohorts_.shrink_to_fit(); }

  int ReadyAt(Timestamp time) const;
  int replicas() const { return replicas_; }
  int settled() const { return settled_; }
  const std::vector<Cohort>& cohorts() const { return cohorts_; }  // The rest, oldest first.
  double backlog() const { return backlog_; }                      // In seconds of one pod's work.

  void Persist(auto& archive) { archive(replicas_, settled_, cohorts_, backlog_); }

 private:
  int replicas_;
  int settled_;
  std::vector<Cohort> cohorts_;
  double backlog_ = 0;
};

}  // namespace foresail
