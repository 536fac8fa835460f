#pragma once

#include <optional>
#include <string_view>

#include "series/time.h"

namespace foresail {

// Throws InputError for what is surely wrong with `expr`. Whatever needs a PromQL engine to tell is left to the server.
void CheckExpr(std::string_view expr);

// The longest [range] or subquery window in any PromQL. Nothing if it has none, or is malformed.
std::optional<Duration> LongestRange(std::string_view expr);

// Whether we compute `expr` from raw samples, given a server with remote read.
bool IsComputedLocally(std::string_view expr);

}  // namespace foresail
