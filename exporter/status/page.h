#pragma once

#include "exporter/http_message.h"
#include "rules/live/snapshot.h"

namespace foresail {

// The table of the fleet, or the one workload that the request names.
WebResponse StatusPage(const Snapshot& snapshot, const WebRequest& request);

std::string StatusScript();
std::string StatusStyle();

}  // namespace foresail
