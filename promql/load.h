#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "promql/syntax.h"

// What the text of a load's PromQL tells about it. Each takes any text, and says nothing of what it cannot parse.
namespace foresail {

// Stored series that a load is made from.
struct Feed {
  std::vector<Matcher> matchers;
  Grouping grouping;  // Leaves the labels that reach the load.
  Duration range{};   // That of the rate over them, or zero for a gauge.
};

// The few whose lateness matters: those under a rate, or else the first.
std::vector<Feed> FeedsOf(std::string_view expr);

// For how long after a gap in its samples the load reads low. Nothing if no range of it has that effect.
std::optional<Duration> RateWindowOf(std::string_view expr);

// For how long one wrong sample can show in the load.
Duration EchoOf(std::string_view expr);

// Whether it reads a series that is named like a recording rule's, whose own expression we cannot see.
bool ReadsRecordedSeries(std::string_view expr);

}  // namespace foresail
