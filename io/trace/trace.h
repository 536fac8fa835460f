#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "series/time.h"

namespace foresail {

inline constexpr std::size_t kMaxTraceBytes = std::size_t{64} << 20;

// A load over time, from a CSV file or from the saved result of a Prometheus query.
struct Trace {
  struct Sample {
    Timestamp time;
    double value = 0;

    bool operator==(const Sample&) const = default;
  };

  std::string column;              // Its heading, or else its position counted from 1. For a sum: a + b.
  bool has_other_columns = false;  // Beside it and the time.
  std::vector<Sample> samples;     // Finite, strictly ascending in time, and never empty. Gaps are left out.
  std::vector<std::string> notes;  // Sentences for the user on converted units, and on rows that gave no sample.
};

struct TraceOptions {
  static constexpr const char* kDayFirst = "day-first";
  static constexpr const char* kMonthFirst = "month-first";

  // A heading or a position. Several with commas between, or a pattern with *, are summed. If empty, the first numeric
  // column after the time.
  std::string column;
  std::string timezone;    // For times that name no zone, such as Europe/Paris. If empty, UTC.
  std::string date_order;  // One of the two above, for dates such as 01/02/2026. If empty, the rows must settle it.
};

// docs/reference/traces.md says what is accepted. Anything else, or anything ambiguous, throws InputError.
Trace ReadTrace(const std::filesystem::path& path, const TraceOptions& options = {});

}  // namespace foresail
