#pragma once

#include <optional>
#include <string_view>

#include "promql/syntax.h"

namespace foresail {

// A pod join combines several selectors, each of which names the pods that it wants. Over a long time, Prometheus would
// hold every pod's series at every instant in memory to answer one, so we fetch the series and join them ourselves.
//
// Nothing for any other PromQL, or if it uses more of the language than we compute.
std::optional<Expr> ParsePodJoin(std::string_view expr);

// The labels of its selectors' series that can make a difference to a pod join.
Grouping LabelsReadBy(const Expr& join);

}  // namespace foresail
