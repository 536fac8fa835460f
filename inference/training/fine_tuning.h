#pragma once

#include "inference/training/examples.h"
#include "inference/training/learner.h"
#include "inference/training/train.h"

namespace foresail {

struct Schedule {
  int updates;
  float peak_rate;
};

// Looks for the weights that do best on a rule's held-out examples.
class FineTuning {
 public:
  // The first three must outlive it.
  FineTuning(Learner& learner, const TrainingJob& job, const Examples& examples, std::vector<float> start);

  // They become the best if they validate better.
  void Consider(const std::vector<float>& weights);

  // Trains the best so far, and considers what comes of it.
  void Run(Schedule schedule, const std::stop_token& stop);

  const std::vector<float>& best() const { return best_; }

 private:
  double ValidationLoss(const std::vector<float>& weights);

  Learner& learner_;
  const TrainingJob& job_;
  const Examples& examples_;
  std::vector<Origin> validation_;
  std::vector<float> best_;
  double best_loss_;
};

}  // namespace foresail
