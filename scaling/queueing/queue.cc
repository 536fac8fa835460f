#include "scaling/queueing/queue.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "scaling/queueing/bisect.h"

namespace foresail {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// The chance that the sum of two exponential times, with these means, is over `time`. Either mean may be 0.
double SumExceeds(double time, double first, double second) {
  const auto [short_mean, long_mean] = std::minmax(first, second);
  if (time < 0) return 1;
  if (long_mean == 0) return 0;
  const double long_alone = std::exp(-time / long_mean);
  if (short_mean == 0 || time == 0) return long_alone;
  const double apart = time / short_mean - time / long_mean;  // The textbook form divides by this, which may be 0.
  return long_alone * (1 + time / long_mean * (apart > 0 ? -std::expm1(-apart) / apart : 1));
}

// The chance that a service and an exponential wait together take over `time`. The service has the right mean and
// variation: a fixed part and an exponential one, or if it varies more than that, one of two exponentials.
double ResponseExceeds(double time, const Service& service, double wait) {
  if (service.variation <= 1) {
    const double random_part = service.variation * service.time;
    return SumExceeds(time - (service.time - random_part), random_part, wait);
  }
  const double square = service.variation * service.variation;
  const double quick = (1 + std::sqrt((square - 1) / (square + 1))) / 2;
  const auto branch = [&](double share) { return share * SumExceeds(time, service.time / (2 * share), wait); };
  return branch(quick) + branch(1 - quick);
}

double Quantile(double percentile, double guess, const auto& share_slower_than) {
  const auto too_short = [&](double time) { return share_slower_than(time) > 1 - percentile; };
  while (too_short(guess)) guess *= 2;
  return Bisect(0, guess, too_short);
}

}  // namespace

Queue::Queue(double load, const Service& service, int replicas)
    : load_(load), service_(service), servers_(std::int64_t{replicas} * service.concurrency) {
  // Each state's chance against that of all servers being busy, downwards until the terms no longer count.
  double term = 1;
  for (std::int64_t busy = servers_; busy > 0 && term > odds_ * 1e-17 && odds_ < kInfinity; --busy) {
    term *= static_cast<double>(busy) / Erlangs();
    odds_ += term;
  }
}

void Queue::AddReplica() {
  for (int i = 0; i < service_.concurrency; ++i) odds_ = (1 + odds_) * (static_cast<double>(++servers_) / Erlangs());
}

// Erlang's C.
double Queue::ChanceOfWaiting() const { return 1 / (1 + odds_ * Spare() / static_cast<double>(servers_)); }

double Queue::WaitOfThoseWhoWait() const { return WaitCorrection(service_) * service_.time / Spare(); }

Performance Queue::Steady() const {
  const auto servers = static_cast<double>(servers_);
  if (!IsStable()) return {kInfinity, kInfinity, servers / service_.time, 1};
  const double response_time = service_.time + ChanceOfWaiting() * WaitOfThoseWhoWait();
  return {response_time, load_ * response_time, load_, Erlangs() / servers};
}

Performance Queue::Steady(int places) const {
  if (load_ == 0 || servers_ == 0) return Steady();
  const auto servers = static_cast<double>(servers_);
  double odds = odds_;
  double waiting = 0;
  for (int place = 1; place <= places && odds < kInfinity; ++place) {
    odds = (1 + odds) * (servers / Erlangs());
    waiting += (place - waiting) / (1 + odds);
  }
  const double throughput = load_ / (1 + 1 / odds);
  const double serving = throughput * service_.time;
  const double jobs = serving + std::min<double>(places, WaitCorrection(service_) * waiting);
  return {jobs / throughput, jobs, throughput, serving / servers};
}

double Queue::ShareSlowerThan(double latency) const {
  return std::lerp(ResponseExceeds(latency, service_, 0), ResponseExceeds(latency, service_, WaitOfThoseWhoWait()),
                   ChanceOfWaiting());
}

double Queue::Latency(std::optional<double> percentile) const {
  const double mean = Steady().response_time;
  if (!percentile || !IsStable()) return mean;
  return Quantile(*percentile, mean, [&](double time) { return ShareSlowerThan(time); });
}

bool Queue::Meets(double latency, std::optional<double> percentile) const {
  if (!percentile) return Steady().response_time <= latency;
  return IsStable() && ShareSlowerThan(latency) <= 1 - *percentile;
}

double LeastLatency(const Service& service, std::optional<double> percentile) {
  if (!percentile) return service.time;
  return Quantile(*percentile, service.time, [&](double time) { return ResponseExceeds(time, service, 0); });
}

bool IsAttainable(const Slo& slo) {
  if (!slo.percentile) return slo.latency > slo.service.time;
  return ResponseExceeds(std::nextafter(slo.latency, -1), slo.service, 0) < 1 - *slo.percentile;
}

}  // namespace foresail
