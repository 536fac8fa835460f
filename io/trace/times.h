#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/trace/csv.h"
#include "io/trace/trace.h"
#include "series/time.h"

namespace foresail::trace {

// Unix time in seconds, milliseconds, microseconds or nanoseconds, which their size tells apart.
std::optional<Timestamp> AsUnixTime(std::string_view text);

// Some time that `text` can mean. It serves to recognise a column: only the whole column settles what is meant.
std::optional<Timestamp> GuessTime(std::string_view text);

// The time of each cell. Throws LineError for a cell that is no time or is ambiguous, and InputError for a bad zone.
std::vector<Timestamp> ReadTimes(std::span<const Cell> cells, const TraceOptions& options);

}  // namespace foresail::trace
