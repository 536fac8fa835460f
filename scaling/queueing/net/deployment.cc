#include "scaling/queueing/net/deployment.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace foresail {

using enum Transition::Kind;

DeploymentNet::DeploymentNet(double load, const Service& service, int places)
    : concurrency_(service.concurrency), places_(places) {
  Transition arrival{kSingleServer, {{kStart}}, {{kWaitStart}}, load};
  const Transition enter{kImmediate, {{kWaitStart}, {kQueueAv}}, {{kQueueUsed}, {kStart}}};
  const Transition start_process{kImmediate, {{kQueueUsed}, {kPodAv}}, {{kProcessing}, {kQueueAv}}, 1, 1};
  const Transition serve{kInfiniteServer, {{kProcessing}}, {{kPodAv}}, 1 / service.time};
  // Workers that are to go finish the request that they have, and take no other.
  const Transition retire{kImmediate, {{kPodLeaving}, {kPodAv}}, {}, 1, 2};

  // The paper's net needs a token in Queue_Av, and so two places. With fewer, requests go straight to a pod.
  const Transition go_straight{kImmediate, {{kWaitStart}, {kPodAv}}, {{kProcessing}, {kStart}}};
  if (places == 0) {
    arrival.takes.push_back({kPodAv});
    arrival.gives.push_back({kPodAv});
  }
  net_.transitions = {arrival, places >= 2 ? enter : go_straight, start_process, serve, retire};
}

void DeploymentNet::AddCreation(double mean_seconds) {
  net_.transitions.push_back({kInfiniteServer, {{kPodChanging}}, {{kPodAv, concurrency_}}, 1 / mean_seconds});
}

void DeploymentNet::AddRemoval(double mean_seconds) {
  net_.transitions.push_back({kInfiniteServer, {{kPodChanging}}, {{kPodLeaving, concurrency_}}, 1 / mean_seconds});
}

Marking DeploymentNet::MarkingOf(int pods, int serving, int waiting) const {
  const int in_queue = std::max(0, places_ - 1);
  Marking marking{};
  marking[kProcessing] = serving;
  marking[kPodAv] = pods * concurrency_ - serving;
  marking[kQueueUsed] = std::min(waiting, in_queue);
  marking[kQueueAv] = in_queue - marking[kQueueUsed];
  marking[waiting > in_queue ? kWaitStart : kStart] = 1;
  return marking;
}

Marking DeploymentNet::WithPods(const Marking& marking, int more) const {
  // The immediate transitions would come to the same, but one token at a time.
  const int servers = Servers(marking) + more * concurrency_;
  const int starting = std::clamp(servers - marking[kProcessing], 0, Waiting(marking));
  Marking after = MarkingOf(0, 0, Waiting(marking) - starting);
  after[kProcessing] = marking[kProcessing] + starting;
  after[servers > after[kProcessing] ? kPodAv : kPodLeaving] = std::abs(servers - after[kProcessing]);
  return after;
}

// The chance of each further job falls by the utilisation.
double PlacesForChance(double load, const Service& service, int replicas) {
  constexpr double kNegligible = 1e-10;
  const double capacity = replicas * service.Saturation();
  if (load >= capacity) return std::numeric_limits<double>::infinity();
  return 2 + std::ceil(std::log(kNegligible) / std::log(load / capacity));
}

Performance SolveSteady(double load, const Service& service, int replicas, std::optional<int> places, Budget& budget) {
  if (load == 0) return {.response_time = service.time};
  const double servers = static_cast<double>(replicas) * service.concurrency;
  const double room = places ? *places : PlacesForChance(load, service, replicas);
  CheckStates(servers + room + 1, budget);
  const DeploymentNet deployment(load, service, static_cast<int>(room));
  const WeightedMarking idle{deployment.MarkingOf(replicas, 0, 0)};
  const MarkovChain chain = Explore(deployment.net(), std::array{idle}, budget);
  const std::vector<double> chances = SteadyState(chain);
  double serving = 0;
  double waiting = 0;
  for (std::size_t i = 0; i < chances.size(); ++i) {
    serving += chances[i] * chain.states[i][DeploymentNet::kProcessing];
    waiting += chances[i] * DeploymentNet::Waiting(chain.states[i]);
  }
  const double throughput = serving / service.time;
  return {(serving + waiting) / throughput, serving + waiting, throughput, serving / servers};
}

}  // namespace foresail
