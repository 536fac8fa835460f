#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kubernetes/autoscaler.h"
#include "remote_read/source.h"

// What kube-state-metrics shows of a cluster. All of these throw ReadError, or InputError.
namespace foresail {

struct DiscoveredWorkload {
  Autoscaler autoscaler;      // For a fixed count it has no name and no metrics, and that count as its min and max.
  bool is_from_file = false;  // Otherwise it lacks any behavior and selectors.

  bool IsFixed() const { return autoscaler.name.empty(); }
};

// The label that tells a store's clusters apart, and its values. Nothing if it has no such label.
struct Clusters {
  std::string label;
  std::vector<std::string> names;
};
std::optional<Clusters> FindClusters(SeriesSource& source, Timestamp now);

// When kube-state-metrics was first and last seen, in up to `span` before now. Nothing unless that was in the last
// hours.
struct Presence {
  Timestamp first;
  Timestamp last;
};
std::optional<Presence> FindPresence(SeriesSource& source, std::span<const std::string> name_spaces, Timestamp now,
                                     Duration span);

// Each HPA's workload, and each other Deployment and StatefulSet that has replicas, in these namespaces or else in all.
// An autoscaler among `known` takes the place of what is seen of it.
std::vector<DiscoveredWorkload> DiscoverWorkloads(SeriesSource& source, std::span<const std::string> name_spaces,
                                                  std::span<const Autoscaler> known, Timestamp time);

}  // namespace foresail
