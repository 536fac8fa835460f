#include "placement/search.h"

#include <algorithm>

namespace foresail::placement {

Search::Search(const Problem& problem, int evaluations, std::uint64_t seed)
    : problem_(problem),
      slots_(SlotsOf(problem)),
      model_(problem),
      random_(seed),
      evaluations_left_(evaluations),
      plan_(slots_.size(), {{.share = 1}}),
      best_(slots_.size()) {}

Choice Search::RandomChoice() {
  Choice choice(slots_.size());
  for (std::size_t slot = 0; slot < choice.size(); ++slot) choice[slot] = random_.Below(slots_[slot].candidates.size());
  return choice;
}

Position Search::RandomPosition() {
  Position position(slots_.size());
  for (double& x : position) x = random_.Between(0, kAxisLength);
  return position;
}

Score Search::Try(const Choice& choice) {
  if (evaluations_left_ == 0) return {};
  --evaluations_left_;
  for (std::size_t slot = 0; slot < choice.size(); ++slot)
    plan_[slot][0].instance = slots_[slot].candidates[choice[slot]];
  const Score score = model_.Evaluate(plan_).score;
  if (score < best_score_) {
    best_ = choice;
    best_score_ = score;
  }
  return score;
}

Score Search::Try(const Position& position) {
  Choice choice(position.size());
  for (std::size_t slot = 0; slot < choice.size(); ++slot) {
    const auto count = static_cast<double>(slots_[slot].candidates.size());
    choice[slot] = static_cast<std::size_t>(std::clamp(position[slot] / kAxisLength * count, 0.0, count - 1));
  }
  return Try(choice);
}

Plan Search::BestPlan() const {
  Plan plan = plan_;
  for (std::size_t slot = 0; slot < plan.size(); ++slot) plan[slot][0].instance = slots_[slot].candidates[best_[slot]];
  return plan;
}

}  // namespace foresail::placement
