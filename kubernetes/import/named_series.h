#pragma once

#include <string>

#include "kubernetes/autoscaler.h"
#include "kubernetes/import/lookup.h"
#include "kubernetes/import/pods.h"

namespace foresail {

// PromQL for the series that an adapter's metric stands for, with a rate around counters. With no server it is a guess
// from the name. Throws InputError if there are no such series.
std::string FindSeries(NamedMetric metric, const ScaleTarget& target, const PodQueries& pods, Lookup& lookup);

}  // namespace foresail
