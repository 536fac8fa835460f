#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string_view>
#include <vector>

#include "inference/features/variates.h"
#include "inference/training/trained.h"

namespace foresail {

// A training with its own copy of the data, so that it can run on any thread.
struct TrainingJob {
  ForecastSettings settings;
  std::vector<Variates> series;             // At least one has StepsToTrain steps.
  std::shared_ptr<const Trained> previous;  // If set, its networks are one more place to start from.
  std::uint64_t seed = 1;
  double effort = 1;  // Scales the number of updates.
};

std::int64_t StepsToTrain(const ForecastSettings& settings);

// Why the network has kept its pretrained weights, or nothing if it has not.
std::string_view WhyNotFineTuned(const Trained& trained);

// The same job gives the same weights. Nothing, if `stop` was requested.
std::optional<Trained> Train(const TrainingJob& job, const std::stop_token& stop = {});

}  // namespace foresail
