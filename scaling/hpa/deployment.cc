#include "scaling/hpa/deployment.h"

#include <algorithm>
#include <cmath>

#include "scaling/queueing/sizing.h"

namespace foresail {
namespace {

constexpr std::int64_t kCpuRequest = 100'000;  // Fine enough that rounding to millicores moves no percentage.

}  // namespace

SimulatedDeployment::SimulatedDeployment(const DeploymentModel& model, Timestamp now, int replicas, double load)
    : model_(model), now_(now), replicas_(replicas), ready_(replicas), settled_(replicas) {
  const double share = load / std::max(replicas, 1);
  for (auto age = std::max<std::int64_t>(1, StepsIn(model.metrics_delay, kTick)); age > 0; --age) {
    usages_.push_back({now - age * kTick, std::min(1.0, share / model.capacity), share});
  }
}

void SimulatedDeployment::Scale(int replicas) {
  if (replicas > replicas_) cohorts_.push_back({now_, replicas - replicas_});
  for (int surplus = replicas_ - replicas; surplus > 0 && !cohorts_.empty();) {
    const int removed = std::min(surplus, cohorts_.back().count);
    surplus -= removed;
    if ((cohorts_.back().count -= removed) == 0) cohorts_.pop_back();
  }
  settled_ = std::min(settled_, replicas);
  replicas_ = replicas;
  CountReady();
}

void SimulatedDeployment::CountReady() {
  ready_ = settled_;
  for (const Cohort& cohort : cohorts_) ready_ += cohort.started + model_.startup <= now_ ? cohort.count : 0;
}

Served SimulatedDeployment::Serve(double load) {
  CountReady();
  const double work = load / model_.capacity;
  const double backlog = std::max(0.0, backlog_ + (work - ready_) * Seconds(kTick));
  const double pods = std::max(ready_, 1);
  Served served{.utilisation = (work + (backlog_ - backlog) / Seconds(kTick)) / pods,
                .backlog_wait = (backlog_ + backlog) / 2 / pods};
  if (!model_.slo) {
    served.late = std::max(0.0, load - ready_ * model_.capacity);
    served.under_provisioned = served.late > 0;
  } else if (load > 0 && !MeetsGoal(load, served.backlog_wait)) {
    served.late = load;
    served.under_provisioned = !MeetsGoal(load, 0);
  }
  backlog_ = std::min(backlog, model_.patience * ready_);

  usages_.pop_front();
  usages_.push_back({now_, served.utilisation, load / pods});
  now_ += kTick;
  for (; !cohorts_.empty() && cohorts_.front().started + model_.startup <= usages_.front().start;
       cohorts_.pop_front()) {
    settled_ += cohorts_.front().count;
  }
  return served;
}

bool SimulatedDeployment::MeetsGoal(double load, double backlog_wait) const {
  const Slo& slo = *model_.slo;
  return Suffices(ready_, load, {slo.service, slo.latency - backlog_wait, slo.percentile});
}

// A pod that was not yet ready in the sampled tick has an idle sample of it.
ClusterView SimulatedDeployment::View() {
  const Usage& usage = usages_.front();
  const PodGroup::Sample idle{usage.start + kTick, kTick};
  const auto cpu = static_cast<std::int64_t>(std::round(usage.utilisation * model_.cpu_limit * kCpuRequest));
  const auto value = static_cast<std::int64_t>(std::min(1000 * usage.load, 1e13));
  const Timestamp long_ago = now_ - std::chrono::days(1);
  groups_.assign({{settled_, false, true, long_ago, long_ago, PodGroup::Sample{idle.time, kTick, cpu, value}}});
  for (const Cohort& cohort : cohorts_) {
    const Timestamp ready_at = cohort.started + model_.startup;
    const bool ready = ready_at <= now_;
    groups_.push_back({cohort.count, !ready, ready, cohort.started, ready_at, idle});
  }
  return {
      .now = now_, .replicas = replicas_, .status_replicas = replicas_, .pods = groups_, .cpu_request = kCpuRequest};
}

}  // namespace foresail
