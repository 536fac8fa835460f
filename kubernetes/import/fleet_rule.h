#pragma once

#include <span>

#include "kubernetes/discovery/goal.h"
#include "kubernetes/document.h"

namespace foresail {

struct FleetMember {
  ScaleTarget target;
  int min = 1;
  int max = 1;
  std::optional<ProposedGoal> goal;
};

// One rule, without its name, that learns the capacity in CPU of each of several workloads. They are all Deployments or
// all StatefulSets, their pods are usual ones, and either each has a goal or none.
Yaml::Map FleetRuleFor(std::span<const FleetMember> members, Duration rate_range);

}  // namespace foresail
