#pragma once

#include <cstdint>

#include "scaling/queueing/slo.h"

namespace foresail {

// A deployment at a steady load, in closed form: Poisson arrivals wait in one queue for any free pod. It is exact for
// exponential service (M/M/c and M/M/c/K). For any other, waits are scaled as Allen and Cunneen do.
class Queue {
 public:
  // Takes time in proportion to the square root of the number of requests in service.
  Queue(double load, const Service& service, int replicas);

  // Cheaper than making a new one.
  void AddReplica();

  int replicas() const { return static_cast<int>(servers_ / service_.concurrency); }
  bool IsStable() const { return Spare() > 0; }

  Performance Steady() const;

  // With `places` to wait in. A request that finds them full is lost.
  Performance Steady(int places) const;

  // The mean response time, or that percentile of it. Infinite unless stable.
  double Latency(std::optional<double> percentile) const;

  // The same as comparing Latency, with no root to find.
  bool Meets(double latency, std::optional<double> percentile) const;

 private:
  double Erlangs() const { return load_ * service_.time; }
  double Spare() const { return static_cast<double>(servers_) - Erlangs(); }
  double ChanceOfWaiting() const;
  double WaitOfThoseWhoWait() const;
  double ShareSlowerThan(double latency) const;

  double load_;
  Service service_;
  std::int64_t servers_;
  // With no queue, the odds that a request would find a free server: 1 / B - 1, for Erlang's B. They keep their
  // precision where B is near 0 or 1, and may be infinite.
  double odds_ = 0;
};

// How much longer the waits are than with exponential service.
inline double WaitCorrection(const Service& service) { return (1 + service.variation * service.variation) / 2; }

// The latency with no queueing at all, which no count of pods improves on.
double LeastLatency(const Service& service, std::optional<double> percentile);

// A latency of this many times that leaves nothing for more pods to gain.
inline constexpr double kNextToNoWait = 1.05;

// Whether the goal is above the least latency.
bool IsAttainable(const Slo& slo);

}  // namespace foresail
