#include "scaling/queueing/shared_goal.h"

#include <algorithm>
#include <queue>

#include "scaling/queueing/queue.h"

namespace foresail {
namespace {

// The fewest pods that keep up. One that cannot even at its max gets those.
Queue BarelyStable(const Demand& demand) {
  const double fewest = std::clamp<double>(demand.load / demand.service.Saturation() + 1, demand.min, demand.max);
  Queue queue(demand.load, demand.service, static_cast<int>(fewest));
  if (!queue.IsStable() && queue.replicas() < demand.max) queue.AddReplica();
  return queue;
}

double JobsSavedByAnother(Queue queue) {
  const double before = queue.Steady().jobs;
  queue.AddReplica();
  return before - queue.Steady().jobs;
}

}  // namespace

// By Little's law the goal is a limit on the sum of the jobs. Each further pod saves fewer jobs than the last, so it is
// optimal to keep adding the pod that saves most.
Split SplitLatency(std::span<const Demand> demands, double goal) {
  Split split;
  std::vector<Queue> queues;
  std::priority_queue<std::pair<double, std::size_t>> offers;
  const auto offer = [&](std::size_t i) {
    const double saved = JobsSavedByAnother(queues[i]);
    if (queues[i].replicas() < demands[i].max && saved > 0) offers.emplace(saved, i);
  };
  double load = 0;
  double jobs = 0;
  for (std::size_t i = 0; i < demands.size(); ++i) {
    queues.push_back(BarelyStable(demands[i]));
    split.overloaded = split.overloaded || !queues[i].IsStable();
    load += demands[i].load;
    jobs += queues[i].Steady().jobs;
    if (queues[i].IsStable()) offer(i);
  }
  while (!split.overloaded && jobs > goal * load && !offers.empty()) {
    const auto [saved, i] = offers.top();
    offers.pop();
    jobs -= saved;
    queues[i].AddReplica();
    offer(i);
  }

  split.out_of_reach = jobs > goal * load;
  for (std::size_t i = 0; i < demands.size(); ++i) {
    double latency = LatencyAlone(demands[i].service, goal);
    if (split.out_of_reach) {
      latency = kNextToNoWait * demands[i].service.time;
    } else if (demands[i].load > 0) {
      latency = queues[i].Steady().response_time + (goal - jobs / load);
    }
    split.latencies.push_back(latency);
  }
  return split;
}

double LatencyAlone(const Service& service, double goal) { return std::max(goal, 2 * service.time); }

}  // namespace foresail
