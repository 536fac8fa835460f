#pragma once

#include "scaling/hpa/spec.h"
#include "scaling/policy.h"

// The settings of the HPA that `foresail generate` writes, whether directly or through KEDA, and that `replay`
// simulates.
namespace foresail {

struct ShippedHpa {
  // Short, because the hold is ours. It must outlast the lag of the current count, which the fallback query reads.
  Duration scale_down_window = std::chrono::seconds(60);

  // We ask for a count, so 24 must not pass for 22. Otherwise the cluster's tolerance applies, by default 10%.
  bool zero_tolerance = true;

  // The rate limits are Kubernetes's own.
  HpaBehavior Behavior() const;
};

// KEDA removes the last pod once the count asked for has been 0 for this long.
inline constexpr Duration kKedaCooldown = ShippedHpa{}.scale_down_window;

// The backstop is the CPU utilisation that scales up when Prometheus cannot. It is high, as the larger proposal wins.
inline constexpr int kCpuBackstopForTarget = 90;
inline constexpr int kHighestCpuBackstop = 99;  // A pod that is always busy must still pass it.

// Without a latency goal. Below a capacity, the margin may be thin.
inline int CpuBackstopFor(const Policy& policy) {
  return policy.target_is_capacity ? kHighestCpuBackstop : kCpuBackstopForTarget;
}

// Under a latency goal the backstop lies just above the utilisation that the twin plans, which is highest at `max`.
int CpuBackstopFor(const Slo& slo, int max);

}  // namespace foresail
