#pragma once

#include <functional>

#include "audit/finding.h"
#include "audit/gentle_source.h"

namespace foresail::audit {

struct Scope {
  std::vector<std::string> name_spaces;  // Empty for all.
  std::string cluster;                   // Needed where the store has several.
  std::vector<Autoscaler> autoscalers;   // From manifests.
  std::optional<Timestamp> test_from;    // By default the last fifth of the history, in whole days.
  int concurrency = 2;                   // Each workload makes one read at a time.
};

// Finds the workloads and examines each, until a stop is requested. `on_progress` is called by one thread at a time.
// Throws ReadError, or InputError if there is nothing to audit.
Results Audit(GentleSource& source, const Scope& scope, const std::stop_token& stop,
              const std::function<void(std::size_t done, std::size_t all)>& on_progress);

}  // namespace foresail::audit
