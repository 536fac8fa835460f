#pragma once

#include <string>
#include <vector>

#include "kubernetes/autoscaler.h"

namespace foresail {

// A regex for the names that a workload's pods can have.
std::string PodNames(const ScaleTarget& target);

// The sum over each pod's containers. A container counts once, however often it is scraped.
std::string ByPod(const std::string& containers);

struct CpuTerms {
  std::string of_containers;
  std::string settled;  // The pods whose use is no longer that of a start.
  std::string range;
};

// PromQL for what cAdvisor and kube-state-metrics say of some pods, pod by pod.
struct PodSeries {
  std::vector<Matcher> With(std::initializer_list<Matcher> more) const;

  // Without a container's name, it leaves out the series of the pod as a whole and of its sandbox.
  std::vector<Matcher> Containers(const std::string& container) const;
  std::vector<Matcher> CpuCounters(const std::string& container) const;

  std::string Ready() const;
  CpuTerms Cpu(const std::string& container, Duration range, Duration warm_up) const;

  // `amounts` is requests, or a regex such as (requests|limits), which takes the larger.
  std::string Amounts(std::string_view amounts, const ResourceUsage& usage) const;

  std::vector<Matcher> matchers;
};

}  // namespace foresail
