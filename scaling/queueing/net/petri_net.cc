#include "scaling/queueing/net/petri_net.h"

#include <algorithm>
#include <limits>

namespace foresail {

bool Transition::IsEnabled(const Marking& marking) const {
  for (const Arc& arc : takes) {
    if (marking[arc.place] < arc.tokens) return false;
  }
  return rate > 0;
}

double Transition::RateIn(const Marking& marking) const {
  if (!IsEnabled(marking)) return 0;
  if (kind != Kind::kInfiniteServer) return rate;
  int times_over = std::numeric_limits<int>::max();
  for (const Arc& arc : takes) times_over = std::min(times_over, marking[arc.place] / arc.tokens);
  return rate * times_over;
}

Marking Transition::Fire(Marking marking) const {
  for (const Arc& arc : takes) marking[arc.place] -= arc.tokens;
  for (const Arc& arc : gives) marking[arc.place] += arc.tokens;
  return marking;
}

void PetriNet::Settle(WeightedMarking from, std::vector<WeightedMarking>& settled) const {
  const auto can_fire = [&](const Transition& transition) {
    return transition.kind == Transition::Kind::kImmediate && transition.IsEnabled(from.marking);
  };
  // Only a choice recurses, so that a long run of firings needs no stack.
  while (true) {
    const Transition* first = nullptr;
    double weights = 0;
    for (const Transition& transition : transitions) {
      if (!can_fire(transition)) continue;
      if (!first || transition.priority > first->priority) {
        first = &transition;
        weights = 0;
      }
      if (transition.priority == first->priority) weights += transition.rate;
    }
    if (!first) break;
    for (const Transition* rival = first + 1; weights > first->rate && rival != &transitions.back() + 1; ++rival) {
      if (rival->priority != first->priority || !can_fire(*rival)) continue;
      Settle({rival->Fire(from.marking), from.weight * rival->rate / weights}, settled);
    }
    from = {first->Fire(from.marking), from.weight * first->rate / weights};
  }
  settled.push_back(from);
}

}  // namespace foresail
