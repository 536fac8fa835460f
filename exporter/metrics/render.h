#pragma once

#include <functional>

#include "exporter/body.h"
#include "rules/live/snapshot.h"

namespace foresail {

class MetricsPage;

// Adds what a snapshot of the rules does not hold. May be empty.
using MoreMetrics = std::function<void(MetricsPage&)>;

// The /metrics page, in Prometheus's text format.
Body RenderMetrics(const Snapshot& snapshot, const MoreMetrics& more = {});

}  // namespace foresail
