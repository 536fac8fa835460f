#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kubernetes/autoscaler.h"
#include "kubernetes/import/lookup.h"
#include "kubernetes/import/pod_series.h"

namespace foresail {

// PromQL about one workload's pods, from cAdvisor and kube-state-metrics. Every selector names the pods, so that the
// rest of the namespace is never read. Totals have the labels `namespace` and the workload's name.
class PodQueries {
 public:
  PodQueries(ScaleTarget target, Lookup& lookup);

  const std::vector<Matcher>& matchers() const { return series_.matchers; }

  // Whether its totals are of the containers of pods that name their owner, as those of most workloads are.
  bool IsUsual() const { return !only_owned_.empty() && !PodLevelRequest({}); }

  // The sum of `series`, which has a `pod` label.
  std::string Total(const std::string& series) const;

  // A pod's own CPU use counts from `warm_up` after it first became ready.
  std::string CpuUsage(const std::string& container, Duration warm_up) const;
  std::string MemoryUsage(const std::string& container) const;

  // What a pod requests, as the HPA adds it up, by `namespace`.
  std::string Request(const ResourceUsage& usage) const;

  // The CPU that a pod can count on at most: each container's limit, or without one its request.
  std::string CpuCeiling(const std::string& container) const;

  // How many are asked for, and how many are ready, with the label `namespace` at least. Nothing if none tells.
  std::optional<std::string> Replicas() const;
  std::optional<std::string> ReadyReplicas() const;

  // From being made to being ready, most recent pods took between these. Nothing if Prometheus does not tell.
  struct Startups {
    Duration quick;
    Duration slow;
  };
  std::optional<Startups> Startup() const;

 private:
  std::string OnlyOwned(int indent = 2) const;
  std::optional<std::string> PodLevelRequest(const ResourceUsage& usage) const;
  std::string Named(const std::string& total) const;
  std::string MeanOfContainers(std::string_view amounts, const ResourceUsage& usage) const;

  ScaleTarget target_;
  Lookup& lookup_;
  PodSeries series_;
  std::string only_owned_;  // Follows an operand. A pod's name alone could be another workload's.
};

}  // namespace foresail
