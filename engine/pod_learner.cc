#include "engine/pod_learner.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "scaling/explanation.h"
#include "scaling/hpa/spec.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

constexpr Duration kTrafficToEstimate = 25min;
constexpr double kOutageFactor = 3;
constexpr Duration kLongestOutage = 6h;
constexpr Duration kUsualLatencyWindow = 5min;
constexpr Duration kLatencyHalfLife = 24h;

double FirstKnown(double value, double otherwise) { return std::isnan(value) ? otherwise : value; }

CapacitySearch::Terms TermsOf(const EngineSettings& settings) {
  return {*settings.policy->search, settings.policy->goal, settings.step};
}

// Whether the count shows that it follows ours, or that it does not. An HPA acts some time after it is told. It may
// ignore a small difference, but when it moves, it goes all the way.
std::optional<bool> IsFollowed(const EngineSettings& settings, StepIndex step, double replicas, bool has_moved,
                               const History& told) {
  double fewest = kGap;
  double most = kGap;
  for (StepIndex then = step - StepsIn(settings.policy->Lead(), settings.step); then <= step; ++then) {
    fewest = std::fmin(fewest, told.At(then));
    most = std::fmax(most, told.At(then));
  }
  if (replicas >= fewest && replicas <= most) return true;
  const double tolerance = HpaRules{}.tolerance;
  const bool is_near = replicas * (1 + tolerance) >= fewest && replicas * (1 - tolerance) <= most;
  return is_near && !has_moved ? std::nullopt : std::optional(false);
}

}  // namespace

void PodLearner::Learn(const EngineSettings& settings, StepIndex step, const StepSample& sample, const History& told) {
  if (step < next_) return;
  next_ = step + 1;
  if (!settings.policy->search) return LearnLatency(settings, sample, FirstKnown(sample.ready, sample.replicas));
  const double replicas = FirstKnown(sample.replicas, sample.ready);
  const bool has_moved = std::exchange(last_replicas_, replicas) != replicas;
  search_.Learn(TermsOf(settings), {.end = StartOf(step + 1, settings.step),
                                    .load = sample.ready >= 1 ? sample.load / sample.ready : kGap,
                                    .signal = AsSignal(sample.signal),
                                    .ceiling = sample.ceiling,
                                    .replicas = replicas,
                                    .is_followed = IsFollowed(settings, step, replicas, has_moved, told),
                                    .is_saturated = sample.pinned || sample.ready >= sample.max});
}

// Without a count of replicas, the whole load stands in for each one's.
void PodLearner::LearnLatency(const EngineSettings& settings, const StepSample& sample, double ready) {
  if (sample.load == 0 || ready == 0 || !IsLatency(sample.signal)) return;
  if (std::isnan(ready) && has_counts_) return;
  if (!std::isnan(ready) && !std::exchange(has_counts_, true)) latencies_ = {};
  const double load = sample.load / FirstKnown(ready, 1);
  // Such a latency is taken for an outage, unless it lasts.
  slow_for_ =
      sample.signal / kOutageFactor > latencies_.SignalNear(load).value_or(INFINITY) ? slow_for_ + settings.step : 0s;
  if (slow_for_ > 0s && slow_for_ < kLongestOutage) return;
  if (slow_for_ > 0s) latencies_ = {};
  latencies_.Fade(std::exp2(-Seconds(settings.step) / Seconds(kLatencyHalfLife)));
  latencies_.Add(load, sample.signal, StepsIn(kUsualLatencyWindow, settings.step));
  measured_for_ += settings.step;
}

void PodLearner::Complete(const EngineSettings& settings, LiveSample& sample) const {
  if (!sample.workload) return;
  Workload& workload = *sample.workload;
  const Policy& policy = *settings.policy;
  std::optional<double> learnt;
  if (policy.search) {
    learnt = search_.Capacity(*policy.search);
  } else if (measured_for_ >= kTrafficToEstimate) {
    learnt = ExtrapolateServiceTime(latencies_, workload.slo->service.concurrency);
  }
  if (!learnt || !has_whole_history_) {
    sample.problem = WhyUnknown(policy, workload.readings.signal);
    sample.workload.reset();
  } else if (policy.search) {
    workload.capacity = workload.target = *learnt;
    if (workload.ceiling <= workload.target) workload.ceiling.reset();
  } else {
    workload.slo->service.time = *learnt;
    workload.target = workload.slo->service.Saturation();
  }
}

std::string PodLearner::WhyUnknown(const Policy& policy, std::optional<double> signal) const {
  const char* what = policy.search ? "capacity" : "service_time";
  if (!has_whole_history_) return fmt::format("its {} is being learnt from its history", what);
  if (!policy.search) {
    return fmt::format("service_time cannot be estimated: estimate_from needs one matching series, and {} of traffic",
                       FormatDuration(kTrafficToEstimate));
  }
  if (policy.goal && signal > policy.goal->limit) {
    return fmt::format(
        "its capacity is not known, as its goal has hardly held: the signal is {}, and the limit {}; check that "
        "below is in the signal's unit, and can be met",
        FormatLoad(*signal), FormatLoad(policy.goal->limit));
  }
  return fmt::format(
      "its capacity is not known yet: that needs over {} of load and ready replicas, {}; "
      "to start sooner, set search.min to a load that one replica surely carries",
      FormatDuration(policy.search->Day()), policy.goal ? "with the goal met" : "with fewer than max");
}

std::optional<CapacityFinding> PodLearner::Finding(const EngineSettings& settings) const {
  return settings.policy->search && has_whole_history_ ? search_.Finding(TermsOf(settings)) : std::nullopt;
}

}  // namespace foresail
