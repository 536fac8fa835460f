#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "kubernetes/workload.h"
#include "promql/matcher.h"
#include "scaling/events.h"
#include "scaling/hpa/spec.h"

// A workload's autoscaler as its user wrote it, whether as an HPA of any version or as a ScaledObject.
namespace foresail {

enum class Resource { kCpu, kMemory };

inline std::string_view NameOf(Resource resource) { return resource == Resource::kCpu ? "cpu" : "memory"; }

struct ResourceUsage {
  Resource resource = Resource::kCpu;
  std::string container;  // Empty for the whole pod.
};

// A metric that an adapter serves. The adapter's rules, which say what series it stands for, are not in the HPA.
struct NamedMetric {
  enum class Scope { kPods, kObject, kExternal };

  Scope scope = Scope::kExternal;
  std::string name;
  std::vector<Matcher> matchers;  // From its selector and its described object.
};

struct QueryMetric {
  std::string name;
  std::string expr;
  std::string server;  // May be empty.
};

struct ScaledMetric {
  enum class Goal {
    kUtilization,   // The target is a percentage of a pod's request.
    kAverageValue,  // The target is for each replica.
    kValue,         // The target is for the metric as it is.
  };

  std::variant<ResourceUsage, NamedMetric, QueryMetric> source;
  Goal goal = Goal::kUtilization;
  double target = HpaMetric{}.target;
  std::string place;

  std::string Name() const;
  bool IsOf(Resource resource) const {
    const auto* usage = std::get_if<ResourceUsage>(&source);
    return usage && usage->resource == resource;
  }
  bool NeedsPods() const;  // With none running, it has no value.
};

// A part of an autoscaler that this model cannot hold.
struct Unread {
  std::string place;
  std::string what;
  bool adds_replicas = true;  // As a trigger does.
};

struct Autoscaler {
  enum class Kind { kHpa, kScaledObject };

  Kind kind = Kind::kHpa;
  std::string name;
  std::string hpa_name;  // KEDA makes an HPA for each ScaledObject.
  std::string place;
  ScaleTarget target;  // A draft may name none.
  int min = 1;
  int max = 1;
  std::vector<ScaledMetric> metrics;
  std::optional<HpaBehavior> behavior;
  std::vector<Event> schedule;  // Weekly floors.
  std::vector<Unread> unread;
  bool made_by_keda = false;                // An HPA whose metrics stand for the triggers of a ScaledObject.
  std::map<Resource, double> pod_requests;  // Of the pod as a whole, if the workload's manifest came too.

  // Such as HPA shop/web.
  std::string ToString() const;
};

// Why an HPA that KEDA made will not do, and what to give in its place.
std::string AskForScaledObject(const Autoscaler& hpa);

}  // namespace foresail
