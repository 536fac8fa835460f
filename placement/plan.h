#pragma once

#include <vector>

#include "placement/problem.h"

namespace foresail::placement {

// One stage of one class. Slots are numbered class by class, in the order of each chain.
struct Slot {
  std::size_t request_class = 0;
  std::size_t stage = 0;
  std::vector<std::size_t> candidates;  // The service's instances that are up, from the least capacity to the most.
};

std::vector<Slot> SlotsOf(const Problem& problem);

struct Portion {
  std::size_t instance = 0;
  double share = 0;

  bool operator==(const Portion&) const = default;
};

// For each slot, where its requests go. The shares are above 0, and add up to 1.
using Plan = std::vector<std::vector<Portion>>;

Plan RoundRobin(const Problem& problem);

// `plan` without the instances that are down. What they had goes to the others in it or, if there are none, to all.
Plan WithoutDown(const Problem& problem, Plan plan);

}  // namespace foresail::placement
