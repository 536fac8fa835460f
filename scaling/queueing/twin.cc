#include "scaling/queueing/twin.h"

#include <algorithm>

#include "scaling/queueing/net/drain.h"
#include "scaling/queueing/queue.h"
#include "scaling/queueing/sizing.h"

namespace foresail {

Twin Synchronise(double load, const Slo& slo, const Readings& readings, int replicas) {
  if (readings.ready) replicas = static_cast<int>(std::min<double>(*readings.ready, kMostReplicas));
  if (replicas == 0) return {};
  const Queue queue(load, slo.service, replicas);
  const Performance steady = queue.Steady();
  Twin twin{.replicas = replicas,
            .throughput = steady.throughput,
            .utilisation = steady.utilisation,
            .breaking_load = BreakingLoad(replicas, slo)};
  if (queue.IsStable()) {
    twin.jobs = steady.jobs;
    twin.response_time = steady.response_time;
    twin.latency = queue.Latency(slo.percentile);
  } else if (readings.queue_length) {
    twin.jobs = *readings.queue_length + static_cast<double>(replicas) * slo.service.concurrency;
    twin.response_time = *twin.jobs / steady.throughput;
    twin.latency = *twin.response_time - slo.service.time + LeastLatency(slo.service, slo.percentile);
  }
  if (twin.latency && readings.latency > 0.0) twin.latency_error = *twin.latency / *readings.latency - 1;
  return twin;
}

std::optional<double> TimeToDrain(double load, const Slo& slo, const Readings& readings, int ready, int desired,
                                  double startup, Budget& budget) {
  const double backlog = readings.queue_length.value_or(0);
  if (backlog == 0) return std::nullopt;
  const double time_to_spare = slo.latency - LeastLatency(slo.service, slo.percentile);
  if (time_to_spare <= 0 || backlog <= time_to_spare * ready * slo.service.Saturation()) return std::nullopt;
  if (desired == 0 || !Queue(load, slo.service, desired).Meets(slo.latency, slo.percentile)) return std::nullopt;
  try {
    const std::optional<Drain> drain = SolveDrain({.load = load,
                                                   .slo = slo,
                                                   .ready = ready,
                                                   .busy = readings.busy,
                                                   .backlog = backlog,
                                                   .replicas = desired,
                                                   .delay = desired > ready ? startup : 0},
                                                  budget);
    return drain ? std::optional(drain->seconds) : std::nullopt;
  } catch (const NetTooLarge&) {
    return std::nullopt;
  }
}

double LoadWithBacklog(double load, const Slo& slo, const Readings& readings) {
  constexpr double kSecondsToClear = 60;
  return load + std::max(0.0, readings.queue_length.value_or(0) - load * slo.latency) / kSecondsToClear;
}

}  // namespace foresail
