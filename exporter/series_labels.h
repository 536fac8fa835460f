#pragma once

#include <vector>

#include "rules/live/snapshot.h"

namespace foresail {

struct ExportedSeries {
  Labels labels;  // With `rule`.
  const SeriesStatus* status;
};

// A rule's series under their exported labels, all different.
std::vector<ExportedSeries> ExportSeries(const RuleSnapshot& rule);

}  // namespace foresail
