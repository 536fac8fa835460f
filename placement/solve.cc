#include "placement/solve.h"

#include "placement/fish_swarm.h"
#include "placement/local_search.h"

namespace foresail::placement {

void RunDefaultSearch(Search& search) {
  RunFishSwarm(search, search.evaluations_left() / 5 * 4);
  RunLocalSearch(search);
}

bool TryAll(Search& search) {
  const std::vector<Slot>& slots = search.slots();
  double choices = 1;
  for (const Slot& slot : slots) choices *= static_cast<double>(slot.candidates.size());
  if (choices > search.evaluations_left()) return false;
  Choice choice(slots.size());
  for (std::size_t carry = 0; carry < slots.size();) {
    search.Try(choice);
    for (carry = 0; carry < slots.size() && ++choice[carry] == slots[carry].candidates.size(); ++carry)
      choice[carry] = 0;
  }
  return true;
}

Solution ChooseInstances(const Problem& problem, std::uint64_t seed) {
  Search search(problem, kEvaluations, seed);
  const bool exact = TryAll(search);
  if (!exact) RunDefaultSearch(search);
  return {search.BestPlan(), exact};
}

}  // namespace foresail::placement
