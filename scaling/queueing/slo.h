#pragma once

#include <optional>

namespace foresail {

inline constexpr int kMostReplicas = 100'000;
inline constexpr int kMostConcurrency = 10'000;
inline constexpr double kMostVariation = 10;

// A rate of exactly 100 may come out a few bits above it, which must not cost a replica.
inline constexpr double kRoundingAllowance = 1 - 1e-6;

inline constexpr double kLongestLatency = 86400;
constexpr bool IsLatency(double seconds) { return seconds >= 1e-6 && seconds <= kLongestLatency; }

// How one pod serves requests. Times in the twin are seconds, and loads are requests a second.
struct Service {
  double time = 1;       // The mean for one request, without queueing: above 0.
  int concurrency = 1;   // How many it serves at once.
  double variation = 1;  // The time's standard deviation over its mean: 1 if exponential, 0 if constant.

  // The load at which a pod is always busy.
  double Saturation() const { return concurrency / time; }

  bool operator==(const Service&) const = default;
  void Persist(auto& archive) { archive(time, concurrency, variation); }
};

struct Slo {
  Service service;
  double latency = 1;
  std::optional<double> percentile;  // Between 0 and 1. Without it, `latency` is the mean response time.

  bool operator==(const Slo&) const = default;
  void Persist(auto& archive) { archive(service, latency, percentile); }
};

// The means of a deployment at a steady load.
struct Performance {
  double response_time = 0;  // Infinite, as is the next, if the queue grows without end.
  double jobs = 0;           // Waiting or being served.
  double throughput = 0;
  double utilisation = 0;
};

// What Prometheus says of a deployment now. Each is finite and not negative.
struct Readings {
  std::optional<double> ready;         // Pods.
  std::optional<double> busy;          // Pods.
  std::optional<double> queue_length;  // Requests that wait.
  std::optional<double> latency;       // The mean or the percentile, as in the goal.
  std::optional<double> signal;        // What a `goal` limits.

  void Persist(auto& archive) { archive(ready, busy, queue_length, latency, signal); }
};

}  // namespace foresail
