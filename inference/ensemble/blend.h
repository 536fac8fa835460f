#pragma once

#include <span>
#include <string>
#include <vector>

#include "inference/ensemble/error_record.h"
#include "inference/ensemble/model_set.h"

namespace foresail {

// All that a series remembers of one model.
struct ModelRecord {
  std::string name;
  ErrorRecord errors;  // Beyond those of the best: a surprise to all says nothing of any.
  float log_correction = 0;
  std::vector<float> medians;  // For each step ahead, a ring that is just long enough to keep one until it is scored.
  double share = 0;            // Of the latest forecast.

  void Persist(auto& archive) { archive(name, errors, log_correction, medians, share); }
};

// Weighs several models' forecasts of one series, for each step ahead. A model's weight falls with its error, and is
// then corrected by whether the blend would have done better to lean towards it: models that err alike earn no more
// together than one would, and one whose errors cancel the others' earns more.
class Blend {
 public:
  Blend() = default;
  explicit Blend(const ModelSet& set);

  // Whether each model of the set has a record. If so, Select puts those in its order, and forgets the others.
  bool HasRecordsOf(const ModelSet& set) const;
  void Select(const ModelSet& set);

  // Takes each model's median from `predictions`, [models, horizon], to be scored when its step has come.
  void Remember(StepIndex origin, std::span<const Band> predictions, std::span<const float> weights);

  // `blended` is what was made of the medians.
  void Score(StepIndex origin, TimeOfDay time_of_day, int ahead, float blended, float truth);

  // Fills [models, horizon]. The weights of a step ahead add up to 1.
  void Weigh(TimeOfDay origin, std::span<float> weights) const;

  std::span<const ModelRecord> records() const { return records_; }

  void Persist(auto& archive) { archive(horizon_, records_, disagreement_); }

 private:
  std::size_t horizon_ = 0;
  std::vector<ModelRecord> records_;
  FadingMean disagreement_;
};

}  // namespace foresail
