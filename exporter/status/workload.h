#pragma once

#include "exporter/status/view.h"
#include "rules/live/snapshot.h"

namespace foresail {

// For workload.html: one series, or the rule itself if the view names none. Nothing if there is no such.
std::optional<web::Fields> WorkloadFields(const Snapshot& snapshot, const View& view);

}  // namespace foresail
