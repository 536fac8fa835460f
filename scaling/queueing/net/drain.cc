#include "scaling/queueing/net/drain.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "scaling/queueing/net/deployment.h"
#include "scaling/queueing/net/poisson.h"
#include "scaling/queueing/net/transient.h"
#include "scaling/queueing/queue.h"

namespace foresail {
namespace {

constexpr double kForever = std::numeric_limits<double>::infinity();
constexpr double kNearSteady = 1.05;
constexpr double kStride = 0.02;  // Between two looks at the latency, as a share of the time so far.
constexpr double kLevel = 1e-4;   // A lateness that rises by less in a stride has stopped rising.

double Capacity(const Rescaling& plan, int pods) { return pods * plan.slo.service.Saturation(); }

// How long the pods may fall behind. With random start-ups, until it is all but certain that enough have come.
double TimeBehind(const Rescaling& plan) {
  if (plan.replicas <= plan.ready) return 0;
  if (!plan.exponential) return plan.delay;
  const double spare_pods = plan.replicas - plan.load / Capacity(plan, 1);
  return plan.delay * (std::log(plan.replicas - plan.ready) + std::log(1e4) / std::ceil(spare_pods));
}

// For a queue with no limit: the backlog, what is added to it before the pods come, and room for chance.
double PlacesNeeded(const Rescaling& plan) {
  const double capacity = Capacity(plan, plan.ready);
  const double time = TimeBehind(plan);
  const double added = std::max(0.0, plan.load - capacity) * time + 6 * std::sqrt((plan.load + capacity) * time);
  return std::ceil(plan.backlog + std::min(added, PlacesForChance(plan.load, plan.slo.service, plan.ready)) +
                   PlacesForChance(plan.load, plan.slo.service, plan.replicas));
}

// No fewer than the largest chain has: each count of jobs, for each stage of the change.
double StatesNeeded(const Rescaling& plan, double places) {
  const double concurrency = plan.slo.service.concurrency;
  const double pod_stages = plan.exponential ? std::abs(plan.replicas - plan.ready) + 1 : 1;
  const double workers_leaving = std::max(0, plan.ready - plan.replicas) * concurrency;
  return pod_stages * (std::max(plan.ready, plan.replicas) * concurrency + 1 + (workers_leaving + 1) * places);
}

// The chance of taking over `latency`, by how many requests must finish before one's own starts. While all servers are
// busy, completions are Poisson, and once it has started each is its own with a chance of 1 in `servers`.
std::vector<double> ChancesOfBeingLate(double latency, double service_time, int servers, int most_ahead) {
  constexpr double kSurelyInTime = 1e9;
  const Poisson completions(std::min(kSurelyInTime, latency * servers / service_time));
  const double anothers = 1 - 1.0 / servers;
  double waiting = 1;
  double in_service = 0;
  std::vector<double> chances(most_ahead + 1, 1);
  for (std::int64_t ahead = completions.end() - 1; ahead >= completions.first; --ahead) {
    waiting -= completions.ChanceOf(ahead);
    in_service = completions.ChanceOf(ahead) + anothers * in_service;
    if (ahead <= most_ahead) chances[ahead] = waiting + in_service;
  }
  for (int ahead = 0; ahead <= most_ahead && ahead < completions.first; ++ahead) {
    chances[ahead] = in_service * std::pow(anothers, completions.first - ahead);
  }
  return chances;
}

// Watches what a new request can expect, and notes when that last came back within the latency.
class DrainWatch {
 public:
  DrainWatch(const Rescaling& plan, const DeploymentNet& deployment, int places, const Drain& steady, Budget& budget)
      : plan_(plan), deployment_(deployment), places_(places), budget_(budget), drain_(steady) {}

  // Follows a stage in which at most `pods` serve: to its end, or if it has none until the latency is back for good.
  void Follow(Transient& transient, int pods, double end) {
    const bool falls_behind = !plan_.places && plan_.load >= Capacity(plan_, pods);
    Look(transient, 0);
    for (bool settled = false; time_ < end && !(settled && end == kForever);) {
      const double before = lateness_;
      const double next = settled || falls_behind ? end : std::min(end, time_ + Stride(pods));
      transient.Advance(next - time_, budget_);
      const double stride = next - std::exchange(time_, next);
      Look(transient, stride);
      settled = lateness_ <= 1 && lateness_ < before + kLevel && (end < kForever || time_ >= plan_.delay);
    }
  }

  const Drain& drain() const { return drain_; }

 private:
  // While the backlog is too long, it is safe to leap to when it could first be short enough.
  double Stride(int pods) const {
    const double capacity = Capacity(plan_, pods);
    const double fastest_fall = capacity - (plan_.places ? 0 : plan_.load);
    const double leap = pods > 0 ? (backlog_ - drain_.latency * capacity) / fastest_fall : kForever;
    const bool may_leap = !plan_.exponential || time_ >= plan_.delay;  // A random start-up's peak may be at any time.
    return std::max(may_leap ? leap : 0, kStride * std::max(time_, plan_.slo.service.time));
  }

  void Look(const Transient& transient, double stride) {
    const double before = lateness_;
    const auto admits = [&](const Marking& marking) { return deployment_.Admits(marking); };
    const double admitted = plan_.load > 0 ? transient.Expect(admits) : 1;
    const double sum = transient.Expect(
        [&](const Marking& marking) { return plan_.load == 0 || admits(marking) ? Lateness(marking) : 0; });
    lateness_ = admitted > 0 ? sum / admitted : kShutOut;
    backlog_ = transient.Expect(DeploymentNet::Waiting);
    drain_.peak_backlog = std::max(drain_.peak_backlog, backlog_);
    if (before > 1 && lateness_ <= 1) drain_.seconds = time_ - stride * (1 - lateness_) / (before - lateness_);
  }

  // The mean latency over what is allowed, or the share of late requests over what is allowed.
  double Lateness(const Marking& marking) {
    const int servers = DeploymentNet::Servers(marking);
    const int ahead = marking[DeploymentNet::kPodAv] > 0 ? 0 : DeploymentNet::Waiting(marking) + 1;
    const double time = plan_.slo.service.time;
    if (!plan_.slo.percentile) {
      return (time + (servers > 0 ? ahead * time / servers : plan_.delay + ahead * time)) / drain_.latency;
    }
    if (servers == 0) return 1 / (1 - *plan_.slo.percentile);
    std::vector<double>& chances = chances_by_servers_[servers];
    if (chances.empty()) chances = ChancesOfBeingLate(drain_.latency, time, servers, places_ + 1);
    return chances[ahead] / (1 - *plan_.slo.percentile);
  }

  static constexpr double kShutOut = 2;  // When no request is let in, any lateness above 1 will do.

  const Rescaling& plan_;
  const DeploymentNet& deployment_;
  int places_;
  Budget& budget_;
  Drain drain_;
  double time_ = 0;
  double lateness_ = 0;
  double backlog_ = 0;
  std::map<int, std::vector<double>> chances_by_servers_;
};

Marking PresentMarking(const Rescaling& plan, const DeploymentNet& deployment, double places) {
  const double ready = plan.ready;
  const double busy = plan.busy.value_or(plan.backlog > 0 ? ready : plan.load / Capacity(plan, 1));
  return deployment.MarkingOf(plan.ready,
                              static_cast<int>(std::lround(std::min(busy, ready) * plan.slo.service.concurrency)),
                              static_cast<int>(std::lround(std::min(plan.backlog, places))));
}

// Where it all ends, in closed form.
std::optional<Drain> SteadyEnd(const Rescaling& plan) {
  const Service& service = plan.slo.service;
  const Queue queue(plan.load, {service.time, service.concurrency}, plan.replicas);
  if (!plan.places && !queue.IsStable()) return std::nullopt;
  const Performance steady = plan.places ? queue.Steady(*plan.places) : queue.Steady();
  const double latency = plan.slo.percentile ? queue.Latency(plan.slo.percentile) : steady.response_time;
  return Drain{.latency = std::max(plan.slo.latency, kNearSteady * latency),
               .peak_backlog = std::max(0.0, steady.jobs - steady.throughput * service.time)};
}

}  // namespace

std::optional<Drain> SolveDrain(const Rescaling& rescaling, Budget& budget) {
  const std::optional<Drain> steady = SteadyEnd(rescaling);
  if (!steady) return std::nullopt;
  Rescaling plan = rescaling;
  const int more = plan.replicas - plan.ready;
  if (more == 0) plan.delay = 0;
  if (plan.delay == 0) plan.exponential = false;

  const double places = plan.places ? *plan.places : PlacesNeeded(plan);
  CheckStates(StatesNeeded(plan, places), budget);
  if (!plan.places && plan.load >= Capacity(plan, plan.ready)) {
    // A queue that grows spreads by the root of the events so far, which shows a hopeless case before it is begun.
    const double events = (plan.load + Capacity(plan, plan.ready)) * plan.delay;
    budget.Require(6 * events * std::sqrt(events));
  }
  DeploymentNet deployment(plan.load, plan.slo.service, static_cast<int>(places));
  DrainWatch watch(plan, deployment, static_cast<int>(places), *steady, budget);
  std::vector<WeightedMarking> markings{{PresentMarking(plan, deployment, places)}};

  if (plan.exponential) {
    more > 0 ? deployment.AddCreation(plan.delay) : deployment.AddRemoval(plan.delay);
    markings.front().marking[DeploymentNet::kPodChanging] = std::abs(more);
  } else {
    // A fixed delay is the base net twice: the second starts from wherever the first has got to.
    if (plan.delay > 0) {
      Transient before(Explore(deployment.net(), markings, budget));
      watch.Follow(before, plan.ready, plan.delay);
      markings = before.Markings();
    }
    for (WeightedMarking& one : markings) one.marking = deployment.WithPods(one.marking, more);
  }
  Transient after(Explore(deployment.net(), markings, budget));
  watch.Follow(after, plan.exponential ? std::max(plan.ready, plan.replicas) : plan.replicas, kForever);
  return watch.drain();
}

}  // namespace foresail
