#pragma once

#include <map>

#include "placement/cost.h"
#include "rules/placement/survey.h"

namespace foresail {

// A plan by names, so that it outlasts a reload: for a class and an instance, the share of that class's requests to
// the service. One that is absent is left to the load balancer.
using Weights = std::map<std::pair<std::string, std::string>, double>;

// What the model expects of a plan.
struct Appraisal {
  placement::Problem problem;
  placement::Cost placed;
  placement::Cost round_robin;
  std::vector<std::string> shortages;
};

Appraisal Appraise(placement::Problem problem, const placement::Plan& plan);

// One placement as of its last evaluation. It never changes once published.
struct PlacementSnapshot {
  std::shared_ptr<const PlacementConfig> config;
  std::optional<Timestamp> evaluated;
  std::optional<Timestamp> planned;  // When the weights' plan was last made or confirmed, if they have one.
  Weights weights;
  Weights zeros;  // What is left of them without a plan.
  HealthByName health;
  std::optional<Appraisal> appraisal;  // If this evaluation could plan.
  std::uint64_t changes = 0;
  std::uint64_t failures = 0;
};

// `placement` as it stands at `now`: without its plan, if that has expired.
std::shared_ptr<const PlacementSnapshot> WithoutExpired(std::shared_ptr<const PlacementSnapshot> placement,
                                                        Timestamp now);

}  // namespace foresail
