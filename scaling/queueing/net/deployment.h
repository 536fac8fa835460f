#pragma once

#include "scaling/queueing/net/markov_chain.h"
#include "scaling/queueing/slo.h"

namespace foresail {

// A deployment as the net of Fé et al., with a token in Pod_Av for each request that a pod can serve at once. Its
// service time is exponential, whatever the variation.
class DeploymentNet {
 public:
  // In this order, a state with one more job sorts next.
  enum Place { kPodChanging, kPodLeaving, kProcessing, kQueueUsed, kWaitStart, kStart, kQueueAv, kPodAv };

  // The base net, with `places` to wait in. One of them is Wait_Start.
  DeploymentNet(double load, const Service& service, int places);

  // The two variants. Each token in Pod_Changing is a pod that comes, or goes, after an exponential time.
  void AddCreation(double mean_seconds);
  void AddRemoval(double mean_seconds);

  const PetriNet& net() const { return net_; }

  // No more may be `serving` than the pods can, nor `waiting` than there are places.
  Marking MarkingOf(int pods, int serving, int waiting) const;

  // The marking just after that many pods have come or, if negative, been told to go.
  Marking WithPods(const Marking& marking, int more) const;

  // Whether a request that came now would be let in.
  bool Admits(const Marking& marking) const { return net_.transitions.front().IsEnabled(marking); }

  static int Waiting(const Marking& marking) { return marking[kWaitStart] + marking[kQueueUsed]; }
  static int Servers(const Marking& marking) { return marking[kProcessing] + marking[kPodAv] - marking[kPodLeaving]; }

 private:
  int concurrency_;
  int places_;
  PetriNet net_;
};

// So many places that a queue with no limit all but never grows by more. Infinite if the pods cannot keep up.
double PlacesForChance(double load, const Service& service, int replicas);

// What Queue::Steady gives, from the net. Without `places`, the pods must keep up. Throws NetTooLarge.
Performance SolveSteady(double load, const Service& service, int replicas, std::optional<int> places, Budget& budget);

}  // namespace foresail
