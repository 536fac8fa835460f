#pragma once

#include <string>
#include <string_view>

#include "scaling/queueing/slo.h"

// Latency goals as people write and read them.
namespace foresail {

// Seconds, from a duration such as 200ms or 1.5s, or from a plain number below 1. Throws InputError.
double ParseLatency(std::string_view text);

// A share from a half up to 1, written as 0.99, 99, 99% or p99. Throws InputError.
double ParseShare(std::string_view text);

// To three digits, such as 200ms or 1.25s.
std::string FormatLatency(double seconds);

// "mean latency" or "p99 latency".
std::string NameOfLatency(std::optional<double> percentile);

// Why no count of pods meets a goal that is not attainable.
std::string DescribeUnattainable(const Slo& slo);

}  // namespace foresail
