#pragma once

#include "kubernetes/manifests/plan.h"

namespace foresail {

// Where no rule names a workload's autoscaler, takes the name of the HPA that kube-state-metrics shows for it. A new
// HPA of another name would stop both.
void LookUpHpaNames(std::span<AutoscalerPlan> autoscalers, SeriesSource& source, Warnings& warnings);

}  // namespace foresail
