#pragma once

#include <span>

#include "kubernetes/manifests/plan.h"

namespace foresail {

// What becomes of a CPU backstop whose workload has a container without a CPU request.
enum class WithoutRequest { kLeaveOut, kKeep };

// KEDA refuses such a backstop, and an HPA with one never scales down. This asks kube-state-metrics, through `source`.
// Where that cannot tell, the backstop stays, with a warning.
void CheckCpuRequests(std::span<AutoscalerPlan> autoscalers, WithoutRequest action, SeriesSource& source,
                      Warnings& warnings);

}  // namespace foresail
