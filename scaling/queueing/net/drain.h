#pragma once

#include "scaling/queueing/net/budget.h"
#include "scaling/queueing/slo.h"

namespace foresail {

// A deployment as it is now, on its way to another count of pods under a steady load.
struct Rescaling {
  double load = 0;
  Slo slo;  // With a latency of 0 there is no goal. The net's service time is exponential, whatever the variation.
  std::optional<int> places;  // To wait in. Not with a percentile.
  int ready = 0;
  std::optional<double> busy;  // Pods. By default all if there is a backlog, and else as many as the load needs.
  double backlog = 0;          // Requests that wait.
  int replicas = 1;            // At least 1.
  double delay = 0;            // The seconds until the pods come, or are told to go.
  bool exponential = false;    // As in the paper, each pod takes a random time with that mean.
};

struct Drain {
  double seconds = 0;       // From then on, a request that arrives can expect `latency` of the pods that serve.
  double latency = 0;       // The goal, or 5% above where the latency settles if that is more.
  double peak_backlog = 0;  // The most requests that are expected to wait at any one time.
};

// Absent if the replicas cannot keep up. Throws NetTooLarge.
std::optional<Drain> SolveDrain(const Rescaling& rescaling, Budget& budget);

}  // namespace foresail
