#pragma once

#include "placement/cost.h"
#include "series/random.h"

namespace foresail::placement {

// For each slot, the place of one of its candidates.
using Choice = std::vector<std::size_t>;

// A choice for the methods that move through space. Each axis has a slot's candidates in order, evenly spaced.
using Position = std::vector<double>;
inline constexpr double kAxisLength = 20;  // The paper's range of sizes, so that its step and visual keep their scale.

// What any method of choosing one instance for each slot works with. It counts evaluations and remembers the best.
class Search {
 public:
  Search(const Problem& problem, int evaluations, std::uint64_t seed);  // The problem must outlive it.

  const Problem& problem() const { return problem_; }
  const std::vector<Slot>& slots() const { return slots_; }
  Random& random() { return random_; }
  int evaluations_left() const { return evaluations_left_; }

  Choice RandomChoice();
  Position RandomPosition();

  // Once no evaluations are left, every score is the worst.
  Score Try(const Choice& choice);
  Score Try(const Position& position);

  const Choice& best() const { return best_; }
  const Score& best_score() const { return best_score_; }
  Plan BestPlan() const;

 private:
  const Problem& problem_;
  std::vector<Slot> slots_;
  CostModel model_;
  Random random_;
  int evaluations_left_;
  Plan plan_;
  Choice best_;
  Score best_score_;
};

}  // namespace foresail::placement
