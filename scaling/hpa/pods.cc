#include "scaling/hpa/pods.h"

#include <algorithm>

#include "scaling/queueing/sizing.h"

namespace foresail {

void Pods::Scale(int replicas, Timestamp ready_at) {
  if (replicas > replicas_) cohorts_.push_back({ready_at, replicas - replicas_});
  for (int surplus = replicas_ - replicas; surplus > 0 && !cohorts_.empty();) {
    const int removed = std::min(surplus, cohorts_.back().count);
    surplus -= removed;
    if ((cohorts_.back().count -= removed) == 0) cohorts_.pop_back();
  }
  settled_ = std::min(settled_, replicas);
  replicas_ = replicas;
}

int Pods::ReadyAt(Timestamp time) const {
  int ready = settled_;
  for (const Cohort& cohort : cohorts_) ready += cohort.ready_at <= time ? cohort.count : 0;
  return ready;
}

Served Pods::Serve(const DeploymentModel& model, Timestamp start, Duration length, double load) {
  const int ready = ReadyAt(start);
  const double work = load / model.capacity;
  const double backlog = std::max(0.0, backlog_ + (work - ready) * Seconds(length));
  const double pods = std::max(ready, 1);
  Served served{.utilisation = (work + (backlog_ - backlog) / Seconds(length)) / pods,
                .backlog_wait = (backlog_ + backlog) / 2 / pods};
  const auto meets_goal = [&](double backlog_wait) {
    return Suffices(ready, load, {model.slo->service, model.slo->latency - backlog_wait, model.slo->percentile});
  };
  if (!model.slo) {
    served.under_provisioned = load * kRoundingAllowance > ready * model.capacity;
    if (served.under_provisioned) served.late = model.overload_is_all_late ? load : load - ready * model.capacity;
  } else if (load > 0 && !meets_goal(served.backlog_wait)) {
    served.late = load;
    served.under_provisioned = !meets_goal(0);
  }
  backlog_ = std::min(backlog, model.patience * ready);
  return served;
}

void Pods::Settle(Timestamp time) {
  settled_ = ReadyAt(time);
  std::erase_if(cohorts_, [&](const Cohort& cohort) { return cohort.ready_at <= time; });
}

}  // namespace foresail
