#include "cli/slo_flags.h"

#include <fmt/format.h>

#include "scaling/queueing/notation.h"
#include "series/error.h"

namespace foresail {

std::vector<Flag> SloFlags::Flags() {
  return {{"--service-time", "TIME", &service_time, "What one request takes with no queueing, such as 200ms"},
          {"--slo", "TIME", &latency, "The goal for the mean response time, such as 2s"},
          {"--percentile", "P", &percentile, "Take this percentile in place of the mean, such as p95"},
          {"--concurrency", "N", &concurrency, "How many requests a pod serves at once (default: 1)"},
          {"--variation", "RATIO", &variation, "The service time's standard deviation over its mean (default: 1)"}};
}

Slo SloFlags::Override(Slo slo) const {
  if (!service_time.empty()) slo.service.time = WithPlace("--service-time", [&] { return ParseLatency(service_time); });
  if (!latency.empty()) slo.latency = WithPlace("--slo", [&] { return ParseLatency(latency); });
  if (!percentile.empty()) slo.percentile = WithPlace("--percentile", [&] { return ParseShare(percentile); });
  CheckRange("--concurrency", concurrency, 1, kMostConcurrency);
  CheckRange("--variation", variation, 0, kMostVariation);
  slo.service.concurrency = concurrency.value_or(slo.service.concurrency);
  slo.service.variation = variation.value_or(slo.service.variation);
  return slo;
}

void CheckRange(std::string_view flag, std::optional<double> value, double least, double most) {
  if (!value || (*value >= least && *value <= most)) return;
  throw InputError(fmt::format("{}: it cannot be {}; give a number from {} to {}", flag, *value, least, most));
}

void CheckCapacity(double target, double capacity) {
  if (capacity >= target) return;
  throw InputError(fmt::format("the capacity of {:g} is below the target of {:g}; raise --capacity, or lower --target",
                               capacity, target));
}

}  // namespace foresail
