#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "io/trace/layout.h"

namespace foresail::trace {

// The columns whose sum is the load: at least one, from left to right. `choice` is TraceOptions::column.
// Throws LineError.
std::vector<std::size_t> ChooseLoadColumns(std::string_view text, const Layout& layout, const std::string& choice);

}  // namespace foresail::trace
