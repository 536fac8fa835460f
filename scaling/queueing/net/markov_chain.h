#pragma once

#include <span>

#include "scaling/queueing/net/budget.h"
#include "scaling/queueing/net/petri_net.h"

namespace foresail {

// The markings in which a net spends time, and the rates between them.
struct MarkovChain {
  struct Move {
    int from = 0;
    int to = 0;
    double rate = 0;
  };

  std::vector<Marking> states;  // Sorted, so the order of the places decides which states are neighbours.
  std::vector<Move> moves;      // Sorted by `from`. None stays where it is.
  std::vector<double> start;    // Each state's chance at first.
};

// Throws NetTooLarge if a chain with that many states could not be explored.
void CheckStates(double states, const Budget& budget);

// Finds all that can be reached from `start`, whose weights are chances. Throws NetTooLarge.
MarkovChain Explore(const PetriNet& net, std::span<const WeightedMarking> start, Budget& budget);

// Each state's chance in the long run.
std::vector<double> SteadyState(const MarkovChain& chain);

}  // namespace foresail
