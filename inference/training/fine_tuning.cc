#include "inference/training/fine_tuning.h"

#include <cmath>

#include "inference/models/model.h"
#include "inference/network/optimiser.h"

namespace foresail {
namespace {

constexpr std::size_t kValidationOrigins = 1536;
constexpr double kMostPasses = 4;  // Over the examples.

}  // namespace

FineTuning::FineTuning(Learner& learner, const TrainingJob& job, const Examples& examples, std::vector<float> start)
    : learner_(learner),
      job_(job),
      examples_(examples),
      validation_(Thin(examples.validation, kValidationOrigins)),
      best_(std::move(start)),
      best_loss_(ValidationLoss(best_)) {}

void FineTuning::Consider(const std::vector<float>& weights) {
  if (const double loss = ValidationLoss(weights); loss < best_loss_) {
    best_loss_ = loss;
    best_ = weights;
  }
}

void FineTuning::Run(Schedule schedule, const std::stop_token& stop) {
  // A short history would be learnt by heart.
  const double most = kMostPasses * static_cast<double>(examples_.training.size()) / kBatchSize;
  const auto updates = static_cast<int>(job_.effort * std::min<double>(schedule.updates, most));
  const std::vector<float> start = best_;
  std::vector<float> weights = start;
  std::vector<float> d_weights(weights.size());
  AdamW optimiser(weights.size(), {.max_gradient_norm = 1});
  Random random(job_.seed);
  std::array<Origin, kBatchSize> origins{};
  for (int update = 0; update < updates; ++update) {
    if (stop.stop_requested()) return;
    for (Origin& origin : origins) origin = examples_.Draw(random.Fraction());
    learner_.Loss(job_.settings, origins, weights, random, d_weights);
    optimiser.Step(weights, d_weights, OneCycleRate(update, updates, schedule.peak_rate));
  }
  Consider(weights);
  // Half way there, it often has most of what was learnt and little of the noise.
  std::transform(weights.begin(), weights.end(), start.begin(), weights.begin(),
                 [](float a, float b) { return (a + b) / 2; });
  Consider(weights);
}

double FineTuning::ValidationLoss(const std::vector<float>& weights) {
  Random same_each_time(job_.seed);
  double sum = 0;
  for (std::span<const Origin> rest = validation_; !rest.empty();) {
    const auto origins = rest.first(std::min<std::size_t>(kBatchSize, rest.size()));
    rest = rest.subspan(origins.size());
    sum += learner_.Loss(job_.settings, origins, weights, same_each_time, {}) * static_cast<double>(origins.size());
  }
  return sum;
}

}  // namespace foresail
