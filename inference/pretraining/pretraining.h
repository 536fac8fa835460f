#pragma once

#include <memory>
#include <vector>

#include "inference/network/optimiser.h"
#include "inference/training/learner.h"

namespace foresail::pretraining {

struct Recipe {
  ModelKind model = ModelKind::kMlp;  // Or kWtt.
  std::uint64_t seed = 1;
  int rounds = 0;
  int updates_each = 1000;

  bool operator==(const Recipe&) const = default;
  void Persist(auto& archive) { archive(model, seed, rounds, updates_each); }
};

// Trains a network on generated loads, a round at a time. Each round depends only on the seed and on the state before
// it, so one that is saved and resumed ends with the same weights.
class Pretraining {
 public:
  explicit Pretraining(const Recipe& recipe);

  // Returns the mean loss.
  double RunRound();

  const Recipe& recipe() const { return recipe_; }
  int rounds_done() const { return rounds_done_; }
  const std::vector<float>& weights() const { return weights_; }

  void Persist(auto& archive) { archive(recipe_, rounds_done_, weights_, optimiser_); }

 private:
  Recipe recipe_;
  std::unique_ptr<Learner> learner_;
  int rounds_done_ = 0;
  std::vector<float> weights_;
  AdamW optimiser_;
};

}  // namespace foresail::pretraining
