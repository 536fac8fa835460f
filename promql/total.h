#pragma once

#include <string>
#include <string_view>

namespace foresail {

// Replicas are load over target, so the load must be a total: one that stays as it is when pods are added.
struct TotalCheck {
  std::string problem;      // What the expression gives instead, and the remedy. Empty if its text shows no fault.
  bool is_counter = false;  // That is only by the metric's name, which its values may belie.
};

TotalCheck CheckTotal(std::string_view expr);

inline constexpr std::string_view kStraySeriesProblem =
    "expr gives a series with no labels beside the workloads' own, as `or vector(0)` does after `sum by`; give the 0 "
    "their labels, as in `or vector(0) * on () group_right () max by (namespace, deployment) "
    "(kube_deployment_spec_replicas{namespace=\"shop\"})`";

// That problem if the text shows it, or else nothing.
std::string_view StraySeriesProblem(std::string_view expr);

}  // namespace foresail
