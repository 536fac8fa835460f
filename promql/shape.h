#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "series/labels.h"

namespace foresail {

using LabelNames = std::set<std::string>;

// What the text of any PromQL tells about its result, without a server.
struct ExprShape {
  bool is_scalar = false;
  std::optional<LabelNames> labels;  // All that a result can have. Known if aggregations settle it.
  Labels pinned;  // What every selector demands by `=`, or the text writes. The result need not keep these.
};

// It tells nothing of text that we cannot parse.
ExprShape ShapeOf(std::string_view expr);

}  // namespace foresail
