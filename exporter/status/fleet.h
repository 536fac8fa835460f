#pragma once

#include "exporter/status/view.h"
#include "rules/live/snapshot.h"

namespace foresail {

// For fleet.html.
web::Fields FleetFields(const Snapshot& snapshot, const View& view);

}  // namespace foresail
