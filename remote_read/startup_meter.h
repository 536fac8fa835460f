#pragma once

#include <compare>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "series/series.h"
#include "series/time.h"

namespace foresail {

struct WorkloadName {
  std::string name_space;
  std::string name;

  std::strong_ordering operator<=>(const WorkloadName&) const = default;  // NOLINT(modernize-use-nullptr): false.
};

// Measures from kube-state-metrics how long workloads' pods take from being made to being ready. That includes the wait
// for a node.
class StartupMeter {
 public:
  static constexpr double kMostPods = 0.9;

  // The result of some PromQL now. What it throws is passed on, and the last measures stand.
  using Read = std::function<std::vector<GridSeries>(const std::string& expr)>;

  // Reads two days of a workload that is new to it, and of the others only what is new. It forgets the rest.
  void Measure(Timestamp now, const std::set<WorkloadName>& workloads, const Read& read);

  // What this share of the latest pods took at most.
  std::optional<Duration> Of(const WorkloadName& workload, double share = kMostPods) const;

 private:
  struct Start {
    double seconds;
    // Otherwise it was ready before we looked. If it has failed a probe since, it seems to have taken until then.
    bool was_seen;
  };
  using Starts = std::map<std::pair<double, std::string>, Start>;  // By the pod's time of creation and its name.

  void ReadPods(Timestamp now, Duration span, const std::set<WorkloadName>& workloads, const Read& read);

  std::map<WorkloadName, Starts> starts_;
  Timestamp measured_;
};

}  // namespace foresail
