#pragma once

#include <span>
#include <string>
#include <vector>

#include "promql/matcher.h"
#include "remote_read/wire/fields.h"
#include "series/time.h"

namespace foresail {

// Asks for the samples of the matching series from `first` to `last`, both included.
struct RawQuery {
  std::vector<Matcher> matchers;
  Timestamp first;
  Timestamp last;
};

// A compressed ReadRequest. It prefers streamed chunks to SAMPLES. It has no hints, as those would override the range.
std::string EncodeReadRequest(std::span<const RawQuery> queries);

}  // namespace foresail
