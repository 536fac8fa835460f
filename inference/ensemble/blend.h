#pragma once

#include <span>
#include <string>
#include <vector>

#include "inference/ensemble/accuracy.h"
#include "inference/ensemble/fading_mean.h"
#include "inference/ensemble/model_set.h"

namespace foresail {

// All that a series remembers of one model.
struct ModelRecord {
  std::string name;
  std::vector<FadingMean> errors;  // For each step ahead, beyond the best's: a surprise to all says nothing of any.
  float log_correction = 0;
  std::vector<float> medians;  // For each step ahead, a ring that is just long enough to keep one until it is scored.

  void Persist(auto& archive) { archive(name, errors, log_correction, medians); }
};

// Weighs several models' forecasts of one series, for each step ahead. A model's weight falls with its error, and is
// then corrected by whether the blend would have done better to lean towards it: models that err alike earn no more
// together than one would, and one whose errors cancel the others' earns more.
class Blend {
 public:
  Blend() = default;
  explicit Blend(const ModelSet& set);

  // Puts the records in the set's order, and forgets those of other models. A model that is new starts level with the
  // one that was last, and soon earns its own record.
  void Select(const ModelSet& set);

  // Takes each model's median from `predictions`, [models, horizon], to be scored when its step has come.
  void Remember(StepIndex origin, std::span<const Distribution> predictions);

  // `blended` is what was made of the medians.
  void Score(StepIndex origin, int ahead, float blended, float truth);

  // Fills [models, horizon]. The weights of a step ahead add up to 1.
  void Weigh(std::span<float> weights) const;

  std::vector<ModelShare> Shares() const;

  void Persist(auto& archive) { archive(horizon_, memory_, records_, disagreement_); }

 private:
  std::size_t horizon_ = 0;
  float memory_ = 0;
  std::vector<ModelRecord> records_;
  FadingMean disagreement_;
};

}  // namespace foresail
