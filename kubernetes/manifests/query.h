#pragma once

#include <string>

#include "kubernetes/manifests/binding.h"

namespace foresail {

// How old an evaluation may be: one may be missed, and the scrape may be a minute behind.
constexpr Duration DefaultMaxAge(const RuleConfig& rule) { return 2 * rule.interval + std::chrono::minutes(1); }

// The workload's series of a setting that is PromQL, such as `target` or `max`.
std::string SettingQuery(const std::string& expr, const Binding& binding);

// The PromQL that an autoscaler follows. It gives one series without labels, a whole number of replicas:
//  1. the largest recommendation among the Foresail replicas whose own evaluation is younger than `max_age`;
//  2. or else the largest of the current count, the last such recommendation if it is recent, and what the live load
//     needs, cut to `max`;
//  3. or no series if the current count is unknown too, so that the autoscaler cannot scale down.
std::string ShippedQuery(const Binding& binding, int max, Duration max_age, Warnings& warnings);

}  // namespace foresail
