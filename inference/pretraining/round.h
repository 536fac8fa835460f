#pragma once

#include <deque>
#include <vector>

#include "inference/features/variates.h"
#include "inference/pretraining/dice.h"

namespace foresail::pretraining {

// Origins in series of one step.
struct Lesson {
  ForecastSettings settings;
  std::vector<Origin> origins;
};

// Lessons on loads that are generated for them alone, in random order. No example is ever seen twice.
class Round {
 public:
  Round(Dice& dice, std::size_t lessons, std::size_t origins_each);
  Round(const Round&) = delete;
  Round& operator=(const Round&) = delete;

  const std::vector<Lesson>& lessons() const { return lessons_; }

 private:
  std::deque<Variates> series_;
  std::vector<Lesson> lessons_;
};

}  // namespace foresail::pretraining
