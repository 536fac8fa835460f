#pragma once

#include <optional>
#include <string>

#include "kubernetes/warnings.h"
#include "kubernetes/workload.h"
#include "rules/config/config.h"
#include "rules/config/yaml.h"

namespace foresail {

// One metric of an HPA, as a total load and the share of it that a replica should carry.
struct Load {
  std::string name;
  std::string expr;
  Setting target;
  bool has_namespace = true;  // Its only label, if any.
  Duration reads_low_for{};   // After a pod is added.
};

// Translates the metrics of one HPA, whose target is of a kind that kube-state-metrics knows.
class MetricTranslator {
 public:
  // A pod's CPU counts from `warm_up` after it first became ready.
  MetricTranslator(ScaleTarget target, Duration warm_up, Warnings& warnings)
      : target_(std::move(target)), warm_up_(warm_up), warnings_(warnings) {}

  // An item of `spec.metrics`. Nothing, with a warning, if it has no equivalent. Throws InputError.
  std::optional<Load> Translate(const YamlValue& metric) const;

  Load CpuUtilization(int percent, const std::string& place) const;

 private:
  std::optional<Load> FromResource(const YamlValue& source, const std::string& container) const;
  std::optional<Load> FromCustom(const std::string& type, const YamlValue& source) const;
  Load Usage(const std::string& resource, const std::string& container) const;
  Load Utilization(const std::string& resource, const std::string& container, int percent,
                   const std::string& place) const;
  std::string OfOurPods() const;

  ScaleTarget target_;
  Duration warm_up_;
  Warnings& warnings_;
};

// A positive quantity in Kubernetes's notation, such as 500m or 2Gi. Throws InputError.
double ParseQuantity(const YamlValue& value);

}  // namespace foresail
