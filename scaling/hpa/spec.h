#pragma once

#include <optional>
#include <vector>

#include "series/time.h"

namespace foresail {

struct HpaMetric {
  enum class Kind {
    kCpu,           // The pods' utilisation of their requests. The target is a whole percentage.
    kPods,          // The mean of a value that each pod has.
    kAverageValue,  // An external or object metric, over the number of pods.
    kValue,         // The same, as it is.
  };

  Kind kind = Kind::kCpu;
  double target = 80;
};

// One direction of `behavior`.
struct HpaRules {
  enum class Select { kMax, kMin, kDisabled };
  struct Limit {
    bool percent = false;  // Or else pods.
    int value = 0;
    Duration period = std::chrono::seconds(15);

    bool operator==(const Limit&) const = default;
  };

  Duration window{};
  std::vector<Limit> limits;
  Select select = Select::kMax;
  double tolerance = 0.1;
};

// The defaults are those that the API server fills in.
struct HpaBehavior {
  HpaRules up{.limits = {{false, 4}, {true, 100}}};
  HpaRules down{.window = std::chrono::minutes(5), .limits = {{true, 100}}};
};

struct HpaSpec {
  int min = 1;
  int max = 1;
  std::vector<HpaMetric> metrics;
  std::optional<HpaBehavior> behavior;
};

// The controller manager's flags.
struct HpaTimings {
  Duration downscale_stabilisation = std::chrono::minutes(5);  // For an HPA with no `behavior`.
  Duration cpu_initialisation = std::chrono::minutes(5);
  Duration initial_readiness_delay = std::chrono::seconds(30);
};

}  // namespace foresail
