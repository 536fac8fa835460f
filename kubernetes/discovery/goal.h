#pragma once

#include <optional>
#include <string>

#include "kubernetes/import/lookup.h"
#include "kubernetes/import/pods.h"

namespace foresail {

// A rule's `goal`.
struct ProposedGoal {
  std::string query;  // One series, with no labels.
  double below = 1;
  std::string description;  // Such as "a mean latency under 120ms, by istio_request_duration_milliseconds".
};

// From the first of the usual metrics of requests that the workload has, and how those have been for the last two days.
// The latency is a mean, because a histogram's quantile cannot pass its highest bucket.
std::optional<ProposedGoal> ProposeGoal(const ScaleTarget& target, const PodQueries& pods, Lookup& lookup);

}  // namespace foresail
