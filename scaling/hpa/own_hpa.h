#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scaling/hpa/spec.h"

namespace foresail {

// A user's autoscaler, with its targets in terms of the load that is replayed.
struct OwnHpa {
  std::optional<HpaSpec> spec;        // Nothing if it cannot be simulated.
  std::optional<double> cpu_request;  // The load at which a pod uses all the CPU that it requests, if that is known.
  // If its one metric is the backlog: the seconds of load that this shows even while the consumers keep up.
  std::optional<double> standing_wait;
  bool guesses_a_metric = false;  // It is taken to be the load.
  std::string why_left_out;
  std::vector<std::string> remarks;  // Sentences: why it is left out, or what was assumed.
};

}  // namespace foresail
