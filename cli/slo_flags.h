#pragma once

#include "cli/command_line.h"
#include "scaling/queueing/slo.h"

namespace foresail {

// The flags that describe a service and its latency goal.
struct SloFlags {
  std::string service_time;
  std::string latency;  // --slo
  std::string percentile;
  std::optional<int> concurrency;
  std::optional<double> variation;

  std::vector<Flag> Flags();

  bool AnyGiven() const {
    return !service_time.empty() || !latency.empty() || !percentile.empty() || concurrency || variation;
  }

  // `slo`, with whatever the flags give in place of its own. Throws InputError, which names the flag.
  Slo Override(Slo slo) const;
};

// Throws InputError if a flag was given a value outside [least, most].
void CheckRange(std::string_view flag, std::optional<double> value, double least, double most);

// Throws InputError if flags have left a capacity below its target.
void CheckCapacity(double target, double capacity);

}  // namespace foresail
