#pragma once

#include <span>
#include <vector>

#include "scaling/queueing/slo.h"

namespace foresail {

// One of several deployments that answer to one goal.
struct Demand {
  double load = 0;
  Service service;
  int min = 1;
  int max = kMostReplicas;

  void Persist(auto& archive) { archive(load, service, min, max); }
};

struct Split {
  std::vector<double> latencies;  // For each demand.
  bool out_of_reach = false;
  bool overloaded = false;  // One cannot even keep up at its max, so there is no telling what the others should do.
};

// Splits a goal for the mean response time over all their requests into a latency for each. Sized for its own, each
// gets its share of the fewest pods in total. If the goal is out of reach, each gets the pods that leave next to no
// wait.
Split SplitLatency(std::span<const Demand> demands, double goal);

// What one of them can go by while the others' demands are not known.
double LatencyAlone(const Service& service, double goal);

}  // namespace foresail
