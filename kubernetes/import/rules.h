#pragma once

#include <set>
#include <span>

#include "kubernetes/discovery/goal.h"
#include "kubernetes/document.h"
#include "kubernetes/import/load.h"

namespace foresail {

// The items of a group's `rules`: one for each metric of each autoscaler. What has no equivalent is left out, with a
// warning.
Yaml::List RulesFor(std::span<const Autoscaler> autoscalers, Duration warm_up, Lookup& lookup, Warnings& warnings);

// The rule for one metric, without its name. It learns the capacity in place of the metric's target, unless that is of
// memory or a backlog. Throws as LoadOf does.
Yaml::Map LearningRuleFor(const Autoscaler& autoscaler, const ScaledMetric& metric,
                          const std::optional<ProposedGoal>& goal, Lookup& lookup, Warnings& warnings);

// A name for such a rule that is not among `taken`, and is added to it.
std::string NewName(const ScaleTarget& target, const ScaledMetric& metric, std::set<std::string>& taken);

// `base`, with a number if that is taken.
std::string TakeName(const std::string& base, std::set<std::string>& taken);

}  // namespace foresail
