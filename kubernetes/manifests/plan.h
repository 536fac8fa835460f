#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kubernetes/document.h"
#include "kubernetes/manifests/binding.h"
#include "scaling/shipped_hpa.h"

namespace foresail {

// For a rule without `max`. It is KEDA's own default.
inline constexpr int kDefaultMaxReplicas = 100;

struct Trigger {
  std::string rule;
  std::string query;
};

// What a ScaledObject and an HPA have in common.
struct AutoscalerPlan {
  std::string name;      // Unique in the target's namespace.
  std::string hpa_name;  // Likewise. The HPA to replace or adopt.
  ScaleTarget target;
  int min = 0;
  int max = 0;
  int cpu_backstop_percent = 0;
  std::vector<Trigger> triggers;
};

// One for each workload, sorted, with a trigger for each of its rules. Throws InputError for a `max` that is PromQL.
std::vector<AutoscalerPlan> PlanAutoscalers(std::span<const Binding> bindings, std::optional<Duration> max_age,
                                            Warnings& warnings);

// For HPAs that are not named after their workloads. Throws InputError for an unknown workload, or a name used twice.
void NameHpas(const std::map<ScaleTarget, std::string>& names, std::span<AutoscalerPlan> autoscalers);

// The values of an HPA's `scaleTargetRef` and `behavior`.
Yaml TargetRefOf(const ScaleTarget& target);
Yaml BehaviorOf(const ShippedHpa& hpa);

}  // namespace foresail
