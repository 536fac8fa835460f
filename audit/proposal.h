#pragma once

#include "audit/finding.h"

namespace foresail::audit {

// A service that should stay up needs this many.
inline constexpr int kFewestReplicas = 2;

// Gives a finding its goal, its rules and their caveats. The first rule is for the load. The others of an HPA's metrics
// must rise and fall with that, except memory. Throws InputError with the reason if there can be none.
void ProposeRules(const PodQueries& pods, Lookup& lookup, Warnings& warnings, Finding& finding);

// A rule that reads the workload's CPU, whatever that scales on. Throws InputError.
ProposedRule RuleOnCpu(Autoscaler autoscaler, Lookup& lookup);

}  // namespace foresail::audit
