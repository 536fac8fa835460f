#include "scaling/hpa/deployment.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace foresail {
namespace {

constexpr std::int64_t kCpuRequest = 100'000;  // Fine enough that rounding to millicores moves no percentage.

}  // namespace

SimulatedDeployment::SimulatedDeployment(const DeploymentModel& model, Timestamp now, int replicas, double load)
    : model_(model), now_(now), pods_(replicas), ready_(replicas) {
  const double share = load / std::max(replicas, 1);
  for (auto age = std::max<std::int64_t>(1, StepsIn(model.metrics_delay, kTick)); age > 0; --age) {
    usages_.push_back({now - age * kTick, std::min(1.0, share / model.capacity), share});
  }
}

void SimulatedDeployment::Scale(int replicas) {
  while (model_.quickest_startup && pods_.replicas() < replicas) {
    share_of_spread_ = std::fmod(share_of_spread_ + std::numbers::phi, 1);  // No fraction fills a range more evenly.
    const auto sooner = share_of_spread_ * (model_.startup - *model_.quickest_startup);
    pods_.Scale(pods_.replicas() + 1, now_ + model_.startup - std::chrono::round<Duration>(sooner));
  }
  pods_.Scale(replicas, now_ + model_.startup);
  ready_ = pods_.ReadyAt(now_);
}

Served SimulatedDeployment::Serve(double load) {
  ready_ = pods_.ReadyAt(now_);
  const Served served = pods_.Serve(model_, now_, kTick, load);
  usages_.pop_front();
  usages_.push_back({now_, served.utilisation, load / std::max(ready_, 1)});
  now_ += kTick;
  pods_.Settle(usages_.front().start);
  return served;
}

// A pod that was not yet ready in the sampled tick has an idle sample of it.
ClusterView SimulatedDeployment::View() {
  const Usage& usage = usages_.front();
  const PodGroup::Sample idle{usage.start + kTick, kTick};
  const auto cpu = static_cast<std::int64_t>(std::round(usage.utilisation * model_.cpu_limit * kCpuRequest));
  const auto value = static_cast<std::int64_t>(std::min(1000 * usage.load, 1e13));
  const Timestamp long_ago = now_ - std::chrono::days(1);
  groups_.assign({{pods_.settled(), false, true, long_ago, long_ago, PodGroup::Sample{idle.time, kTick, cpu, value}}});
  for (const auto& [ready_at, count] : pods_.cohorts()) {
    const bool ready = ready_at <= now_;
    groups_.push_back({count, !ready, ready, ready_at - model_.startup, ready_at, idle});
  }
  return {
      .now = now_, .replicas = replicas(), .status_replicas = replicas(), .pods = groups_, .cpu_request = kCpuRequest};
}

}  // namespace foresail
