#include "inference/pretraining/pretraining.h"

#include "inference/pretraining/round.h"

namespace foresail::pretraining {
namespace {

constexpr std::size_t kOriginsInUpdate = 256;
constexpr double kPeakRate = 1.2e-3;
constexpr double kWarmUp = 0.03;

// Up, and then straight down to 0.
float RateAt(double progress) {
  return static_cast<float>(kPeakRate * std::min(progress / kWarmUp, (1 - progress) / (1 - kWarmUp)));
}

}  // namespace

Pretraining::Pretraining(const Recipe& recipe)
    : recipe_(recipe),
      learner_(recipe.model == ModelKind::kMlp ? MakeMlpLearner(0) : MakeTransformerLearner({.model = recipe.model})),
      weights_(learner_->RandomWeights(recipe.seed)),
      optimiser_(weights_.size(), {.weight_decay = 0.03F, .max_gradient_norm = 1, .beta2 = 0.99F}) {}

double Pretraining::RunRound() {
  Dice dice((recipe_.seed << 32) + rounds_done_);
  const Round round(dice, recipe_.updates_each, kOriginsInUpdate);
  std::vector<float> d_weights(weights_.size());
  double loss = 0;
  double update = rounds_done_ * recipe_.updates_each;
  for (const Lesson& lesson : round.lessons()) {
    loss += learner_->Loss(lesson.settings, lesson.origins, weights_, dice, d_weights);
    optimiser_.Step(weights_, d_weights, RateAt(++update / (recipe_.rounds * recipe_.updates_each)));
  }
  ++rounds_done_;
  return loss / recipe_.updates_each;
}

}  // namespace foresail::pretraining
