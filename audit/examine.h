#pragma once

#include <stop_token>

#include "audit/finding.h"

namespace foresail::audit {

// What every workload of an audit shares.
struct Examination {
  SeriesSource& source;
  Presence presence;
  Timestamp test_from;
  std::stop_token stop;
};

// Whatever goes wrong is the finding's reason. Once a stop is requested, the finding is of no use.
Finding Examine(const DiscoveredWorkload& workload, const Examination& examination);

}  // namespace foresail::audit
