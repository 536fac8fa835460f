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
  std::string name;           // Unique in the target's namespace.
  std::string old_hpa;        // The HPA to replace or adopt, if a rule or a flag names it.
  std::string scaled_object;  // The ScaledObject to replace, if a rule names it.
  ScaleTarget target;
  int min = 0;
  int max = 0;
  int cpu_backstop_percent = 0;
  Duration interval = Duration::max();  // The shortest of its rules'.
  std::vector<Trigger> triggers;

  const std::string& HpaName() const { return old_hpa.empty() ? name : old_hpa; }
};

// One for each workload, sorted, with a trigger for each of its rules. `source` is asked only for a `max` that is
// PromQL. Throws InputError if that has no value, or if the rules of a workload name different autoscalers.
std::vector<AutoscalerPlan> PlanAutoscalers(std::span<const Binding> bindings, std::optional<Duration> max_age,
                                            SeriesSource& source, Warnings& warnings);

// Overrides the rules' `hpa`. Throws InputError for an unknown workload, or a name used twice.
void NameHpas(const std::map<ScaleTarget, std::string>& names, std::span<AutoscalerPlan> autoscalers);

// Rounded up.
int WholeSeconds(Duration duration);

// The values of an HPA's `scaleTargetRef` and `behavior`.
Yaml TargetRefOf(const ScaleTarget& target);
Yaml BehaviorOf(const ShippedHpa& hpa);

}  // namespace foresail
