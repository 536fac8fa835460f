#include "scaling/queueing/notation.h"

#include <fmt/format.h>

#include <charconv>

#include "scaling/queueing/queue.h"
#include "series/error.h"
#include "series/time.h"

namespace foresail {
namespace {

struct Quantity {
  double number = -1;
  std::string_view unit;
};

Quantity Split(std::string_view text) {
  Quantity quantity;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), quantity.number).ptr;
  quantity.unit = text.substr(end - text.data());
  return quantity;
}

double ToSeconds(std::string_view text) {
  const auto [number, unit] = Split(text);
  if (unit.empty() && number >= 1) throw InputError(fmt::format("{0} has no unit; write {0}ms or {0}s", text));
  if (unit.empty() || unit == "s") return number;
  if (unit == "ms") return number / 1e3;
  if (unit == "us") return number / 1e6;
  return Seconds(ParseDuration(text));
}

}  // namespace

double ParseLatency(std::string_view text) {
  const double seconds = ToSeconds(text);
  if (IsLatency(seconds)) return seconds;
  throw InputError(fmt::format("it cannot be {}; write a time from 1us to 1d, such as 200ms", text));
}

double ParseShare(std::string_view text) {
  const bool named = text.starts_with('p');
  const auto [number, unit] = Split(text.substr(named ? 1 : 0));
  const double share = named || unit == "%" || number > 1 ? number / 100 : number;
  if ((unit.empty() || unit == "%") && share >= 0.5 && share <= 0.999999) return share;
  throw InputError(fmt::format("it cannot be {}; write a share from 0.5 to under 1, such as 0.99, 99% or p99.9", text));
}

std::string FormatLatency(double seconds) {
  if (seconds < 0.9995) return fmt::format("{:.3g}ms", 1000 * seconds);
  return seconds < 100 ? fmt::format("{:.3g}s", seconds) : fmt::format("{:.0f}s", seconds);
}

std::string NameOfLatency(std::optional<double> percentile) {
  return percentile ? fmt::format("p{:g} latency", 100 * *percentile) : "mean latency";
}

std::string DescribeUnattainable(const Slo& slo) {
  return fmt::format("the goal of {} is out of reach: with no queueing at all, a service time of {} gives a {} of {}",
                     FormatLatency(slo.latency), FormatLatency(slo.service.time), NameOfLatency(slo.percentile),
                     FormatLatency(LeastLatency(slo.service, slo.percentile)));
}

}  // namespace foresail
