#pragma once

#include <span>
#include <string>
#include <vector>

#include "kubernetes/manifests/plan.h"

namespace foresail {

// A ConfigMap with the rules by which prometheus-adapter serves the shipped queries, and the HPAs that read them.
std::vector<Yaml> HpaManifests(std::span<const AutoscalerPlan> autoscalers, const ShippedHpa& hpa,
                               const std::string& adapter_namespace, Warnings& warnings);

// The same rules as values for the adapter's Helm chart.
Yaml AdapterValues(std::span<const AutoscalerPlan> autoscalers);

}  // namespace foresail
