#pragma once

#include <optional>
#include <string>

#include "kubernetes/autoscaler.h"
#include "kubernetes/import/lookup.h"
#include "kubernetes/import/pods.h"
#include "rules/config/config.h"

namespace foresail {

// How long a pod's CPU use is untypical after it turns ready.
inline constexpr Duration kUsualWarmUp = std::chrono::minutes(1);

// One metric of an autoscaler, as a total and the share of it that a replica should carry.
struct Load {
  std::string expr;  // One series.
  Setting target;
  std::optional<Setting> ceiling;
  bool has_namespace = false;  // Or else it has no labels.
  std::string guess;           // The series that a name was taken for, where there was no server to ask.
};

// Throws InputError, with no place, if the metric has no such equivalent.
Load LoadOf(const ScaledMetric& metric, const Autoscaler& autoscaler, const PodQueries& pods, Lookup& lookup,
            Duration warm_up = kUsualWarmUp);

}  // namespace foresail
