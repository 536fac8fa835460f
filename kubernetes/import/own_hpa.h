#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kubernetes/autoscaler.h"
#include "kubernetes/import/lookup.h"
#include "rules/config/config.h"
#include "scaling/hpa/own_hpa.h"

namespace foresail {

struct ReplayedLoad {
  std::string expr;  // Empty if it comes from a file.
  TimeGrid grid;
  std::vector<double> values;
  double capacity = 1;
  std::optional<std::string> backlog;  // If the load is what arrives at a queue, PromQL for what waits in it.
};

// The last two days of a series before `end`, in the middle of each step.
ReplayedLoad RecentLoad(const RuleConfig* rule, Duration step, StepIndex begin, StepIndex end,
                        const std::function<double(StepIndex)>& load_at);

// What one unit of the load comes to in a metric that has a value for each of its instants. Nothing if they were never
// known together. Throws InputError if they do not rise and fall together.
std::optional<double> Multiple(const std::vector<double>& metric, const std::vector<double>& load);

// A simulation has only the load, so each metric must be a multiple of that. Prometheus tells whether it is, and which.
OwnHpa InTermsOf(const ReplayedLoad& load, const Autoscaler& autoscaler, Lookup& lookup);

}  // namespace foresail
