#include "placement/plan.h"

#include <algorithm>
#include <cmath>

namespace foresail::placement {

std::vector<Slot> SlotsOf(const Problem& problem) {
  const std::vector<Instance>& instances = problem.instances;
  std::vector<Slot> slots;
  for (std::size_t c = 0; c < problem.classes.size(); ++c) {
    const std::vector<Stage>& chain = problem.classes[c].chain;
    for (std::size_t stage = 0; stage < chain.size(); ++stage) {
      std::vector<std::size_t>& candidates = slots.emplace_back(Slot{c, stage}).candidates;
      for (std::size_t i = 0; i < instances.size(); ++i) {
        if (instances[i].up && instances[i].service == chain[stage].service) candidates.push_back(i);
      }
      std::stable_sort(candidates.begin(), candidates.end(),
                       [&](std::size_t a, std::size_t b) { return instances[a].capacity < instances[b].capacity; });
    }
  }
  return slots;
}

Plan RoundRobin(const Problem& problem) {
  Plan plan;
  for (const Slot& slot : SlotsOf(problem)) {
    std::vector<Portion>& portions = plan.emplace_back();
    const double share = 1 / static_cast<double>(slot.candidates.size());
    for (const std::size_t instance : slot.candidates) portions.push_back({instance, share});
  }
  return plan;
}

Plan WithoutDown(const Problem& problem, Plan plan) {
  const Plan even = RoundRobin(problem);
  for (std::size_t slot = 0; slot < plan.size(); ++slot) {
    std::vector<Portion>& portions = plan[slot];
    std::erase_if(portions, [&](const Portion& portion) { return !problem.instances[portion.instance].up; });
    if (portions.empty()) portions = even[slot];
    double sum = 0;
    for (const Portion& portion : portions) sum += portion.share;
    if (std::abs(sum - 1) < 1e-9) continue;  // A plan that loses nothing stays the same to the last bit.
    for (Portion& portion : portions) portion.share /= sum;
  }
  return plan;
}

}  // namespace foresail::placement
