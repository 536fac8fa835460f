#include "engine/decider.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "inference/models/ordinary_load.h"
#include "scaling/ceiling.h"
#include "scaling/explanation.h"
#include "scaling/tuning/screening.h"

namespace foresail {

void Decider::Observe(const EngineSettings& settings, Timestamp now, const LiveSample& sample, const Belief& belief) {
  belief_ = belief;
  projected_ = trend_.Project(belief.load);
  problem_ = sample.problem;
  const Timestamp last_load = std::exchange(load_time_, now);
  DecisionMemory& memory = LiveMemory();
  // Evaluations that never ran leave as much of a gap as those that failed.
  if (now - last_load > settings.keep_for) NoteGap(memory);
  // A shorter silence may be the clock jumping ahead, which must not cut short the wait after a gap.
  if (const Timestamp recovered_at = memory.doubt.recovered_at(); recovered_at > last_load) {
    memory.doubt.DoubtUntil(recovered_at +
                            std::clamp(now - last_load - settings.keep_for / 4, Duration{}, settings.keep_for));
  }
  if (workload_) workload_->readings = {};
  if (!sample.read_failed || now > workload_time_ + settings.keep_for) {
    workload_ = sample.workload;
    if (workload_) workload_time_ = now;
    if (workload_ && workload_->readings.queue_length) queue_length_time_ = now;
  }
  if (workload_) sizing_ = workload_;
  TrackInflation(now);
  if (stage_ == Stage::kLive && !proven_utilisation_) return;
  interim_.loads.ForgetUntil(now - PolicyOf(settings).hold);
  interim_.loads.Add(now, belief.load);
}

void Decider::TrackInflation(Timestamp now) {
  constexpr Duration kTimeToShrink = std::chrono::minutes(10);  // Twice an HPA's default window.
  if (!workload_ || !workload_->current) return;
  if (belief_.unconfirmed) {
    inflation_ = {inflation_ ? inflation_->replicas_before : *workload_->current, now + kTimeToShrink};
  } else if (inflation_ && now > inflation_->until) {
    inflation_.reset();
  }
}

std::optional<int> Decider::NeededCurrent() const {
  return inflation_ && workload_->current ? std::min(*workload_->current, inflation_->replicas_before)
                                          : workload_->current;
}

void Decider::Advance(const Situation& situation, StepIndex step) {
  if (!sizing_ || stage_ == Stage::kNew) return;
  const Variates& series = situation.past.variates();
  const Timestamp end = StartOf(step + 1, situation.settings.step);
  Workload then{.target = sizing_->target,
                .min = sizing_->min,
                .max = sizing_->max,
                .slo = sizing_->slo,
                .ceiling = sizing_->ceiling,
                .capacity = sizing_->capacity};
  const bool learnable = !std::isnan(series.load.At(step));
  if (tuner_ && learnable)
    tuner_->Learn(PolicyOf(situation.settings), ObservationAt(situation, end, series.Observed(step), then));
  if (stage_ == Stage::kLive || end <= decided_until_) return;
  then.healthy = learnable || situation.settings.Excludes(step);
  DecideOnStep(situation, step, then);
}

void Decider::DecideOnStep(const Situation& situation, StepIndex step, const Workload& workload) {
  const Policy policy = PolicyOf(situation.settings);
  const Timestamp start = StartOf(step, situation.settings.step);
  const Timestamp time = std::min(situation.now, start + situation.settings.step);
  if (std::exchange(decided_until_, start + situation.settings.step) < start) {
    NoteGap(memory_);
    interim_.gap_end = start;
  }
  const Observation seen = ObservationAt(situation, time, situation.past.variates().Observed(step), workload);
  desired_history_.Set(step, static_cast<float>(*Decide(policy, seen, memory_).desired));
}

// Live decisions would have seen each load of a step, and not only their mean.
void Decider::HoldPeaks(const Situation& situation, Timestamp since) {
  const History& peaks = situation.past.peaks();
  const Duration length = situation.settings.step;
  for (StepIndex step = std::max(peaks.begin(), StepAt(since, length)); step < peaks.end(); ++step) {
    if (peaks.At(step) <= situation.past.vetter().Ceiling(sizing_->target)) {
      HoldFor(PolicyOf(situation.settings), peaks.At(step), std::min(situation.now, StartOf(step + 1, length)));
    }
  }
}

void Decider::HoldFor(const Policy& policy, double load, Timestamp time) {
  NoteNeed(LiveMemory(), time, Size(policy, *sizing_, load));
}

void Decider::Rewind(const EngineSettings& settings) {
  tuner_.reset();
  if (!sizing_) return;
  if (settings.policy->IsTuned()) tuner_.emplace(PolicyOf(settings), settings.step, sizing_->slo.has_value());
  // The guards start again too, as the tuned hold may reach further back than they have seen.
  if (std::exchange(proven_utilisation_, std::nullopt)) {
    if (stage_ == Stage::kLive) interim_.memory = memory_;
    memory_ = {};
    decided_until_ = interim_.since = {};
    stage_ = Stage::kBehind;
  }
  if (stage_ == Stage::kNew) stage_ = Stage::kBehind;
}

void Decider::RewindBriefly(const EngineSettings& settings, std::span<const float> loads) {
  Rewind(settings);
  if (std::exchange(tuner_, std::nullopt))
    proven_utilisation_ = ProvenUtilisation(PolicyOf(settings), *sizing_, settings.step, loads);
}

void Decider::Reset() {
  Decider fresh;
  fresh.interim_.memory.desired = fresh.desired_ = desired_;
  *this = std::move(fresh);
}

void Decider::Bound(std::optional<int> min, std::optional<int> max) {
  const auto bound = [&](int replicas) {
    return std::min(std::max(replicas, min.value_or(0)), max.value_or(kMostReplicas));
  };
  if (desired_) desired_ = bound(*desired_);
  if (!workload_) return;
  workload_->min = bound(min.value_or(workload_->min));
  workload_->max = bound(max.value_or(workload_->max));
}

void Decider::NoteStopped(bool count_has_expired) {
  // The process may have run on after it was saved, and decided otherwise.
  workload_.reset();
  desired_.reset();
  inflation_.reset();
  if (stage_ == Stage::kLive) {
    stage_ = Stage::kBehind;
    interim_ = {memory_, decided_until_};
  }
  NoteGap(interim_.memory);  // Whatever stopped it may have stopped the scrapes too.
  if (count_has_expired) interim_.memory = {};
}

void Decider::NoteCaughtUp(const Situation& situation, StepIndex end) {
  if (stage_ != Stage::kBehind) return;
  stage_ = Stage::kLive;
  Interim interim = std::exchange(interim_, {});
  const Policy policy = PolicyOf(situation.settings);
  const Timestamp now = situation.now;
  for (const auto& [time, load] : interim.loads.all()) {
    // What came before the history could not be vetted. A surge that was real is in the steps.
    if (load > situation.past.vetter().Ceiling(sizing_->target)) {
      interim.memory.desired.reset();
    } else {
      HoldFor(policy, load, time);
    }
  }
  const int running = std::max(workload_ ? NeededCurrent().value_or(0) : 0, interim.memory.desired.value_or(0));
  // A time that no step covers may have needed what runs.
  if (decided_until_ < StartOf(end, situation.settings.step))
    interim.gap_end = std::min(now, StartOf(end, situation.settings.step));
  if (interim.gap_end > now - policy.hold) NoteNeed(memory_, interim.gap_end, running);
  HoldPeaks(situation, interim.since);
  // A count that has come down since a brief warm-up must not go back up to a `current` that did not follow it.
  const bool is_up_to_date = interim.memory.last && interim.memory.last->time == load_time_;
  TakeOver(policy, memory_, interim.memory, now, is_up_to_date ? interim.memory.desired.value_or(running) : running);
}

bool Decider::RenewDemand(const Situation& situation) {
  if (!workload_) return false;
  const Policy policy = PolicyOf(situation.settings);
  Observation seen = LiveObservation(situation);
  seen.workload.slo->latency = *policy.shared_latency;
  demand_ = {SizedLoad(policy, seen), workload_->slo->service, workload_->min, workload_->max};
  return true;
}

void Decider::TakeShare(const Policy& policy, const GoalShare& share, std::size_t index) {
  if (!workload_) return;
  Slo& slo = *workload_->slo;
  slo.latency = share.split ? share.split->latencies[index] : LatencyAlone(slo.service, *policy.shared_latency);
  sizing_ = workload_;
  share_is_sure_ = share.fresh && share.split && !share.split->overloaded;
  group_out_of_reach_ = share.split && share.split->out_of_reach;
}

Observation Decider::ObservationAt(const Situation& situation, Timestamp time, double load,
                                   const Workload& workload) const {
  const Policy policy = PolicyOf(situation.settings);
  Observation seen{time, load, workload, situation.foresight.forecast, situation.foresight.foreseen};
  if (tuner_) seen.tuning = tuner_->Best();
  // The effect points into the list, which must outlast `policy`.
  const EventEffect& event = seen.events = EffectOf(situation.settings.policy->events, time, time + policy.Lead());
  if (event.with_factor) {
    // The forecast follows the event's load once it has come, and multiplying that would count it twice.
    const Timestamp before = std::min(time, event.factor_start);
    const Variates& series = situation.past.variates();
    const Duration step = situation.settings.step;
    const std::optional<double> ordinary = event.factor_is_usual
                                               ? LevelBefore(series, step, before)
                                               : OrdinaryPeak(series, step, before, time, time + policy.Lead());
    const double factor = event.with_factor->factor;
    if (ordinary || factor > 1) seen.event_load = factor * ordinary.value_or(time < event.factor_start ? load : 0);
  }
  return seen;
}

Observation Decider::LiveObservation(const Situation& situation) const {
  Observation seen = ObservationAt(situation, situation.now, belief_.load, *workload_);
  seen.workload.current = NeededCurrent();
  seen.projected = projected_;
  seen.lag = belief_.lag;
  seen.unseen = belief_.unseen;
  seen.unconfirmed = belief_.unconfirmed;
  if (proven_utilisation_) seen.untuned_load = UntunedLoad(situation, seen);
  return seen;
}

double Decider::UntunedLoad(const Situation& situation, Observation seen) const {
  if (IsHeldUntilTuned()) return INFINITY;
  const Variates& series = situation.past.variates();
  const StepIndex end = series.load.end();
  for (StepIndex step = end - StepsIn(PolicyOf(situation.settings).hold, situation.settings.step); step < end; ++step)
    seen.load = std::fmax(seen.load, series.Observed(step));
  return ReactiveLoad(seen, *proven_utilisation_);
}

std::optional<Cause> Decider::DoubtOf(const Situation& situation, State state) const {
  if (stage_ != Stage::kLive) return Cause::kReadingHistory;
  if (belief_.stalled) return Cause::kStalled;
  // What only its values suggest must not hold the count, which alone could show them to be innocent.
  if (!belief_.not_total.empty() && belief_.not_total == situation.settings.not_total) return Cause::kNoTotal;
  const std::optional<double> ready = workload_->readings.ready;
  if (workload_->ceiling && ready && IsPinned(belief_.load, *workload_->ceiling, *ready, *ready)) return Cause::kPinned;
  const bool lost_queue =
      !workload_->readings.queue_length && queue_length_time_ >= situation.now - situation.settings.keep_for;
  return state == State::kStale || !problem_.empty() || !share_is_sure_ || lost_queue ? std::optional(Cause::kImpaired)
                                                                                      : std::nullopt;
}

void Decider::Report(const Situation& situation, Budget& budget, SeriesStatus& status) {
  if (!status.load) {
    ReportSilence(situation, status);
  } else if (workload_ && !belief_.is_counter) {
    ReportDecision(situation, budget, status);
  } else {
    Withdraw();
    if (sizing_ && !belief_.is_counter) HoldFor(PolicyOf(situation.settings), belief_.load, situation.now);
    status.explanation = fmt::format("No recommendation, because {}.", workload_ ? belief_.not_total : problem_);
  }
  status.desired = desired_;
  if (desired_) desired_history_.Set(StepAt(situation.now, situation.settings.step), static_cast<float>(*desired_));
}

void Decider::Withdraw() {
  NoteGap(LiveMemory());
  desired_.reset();
}

void Decider::ReportDecision(const Situation& situation, Budget& budget, SeriesStatus& status) {
  const Policy policy = PolicyOf(situation.settings);
  Observation seen = LiveObservation(situation);
  seen.doubt = DoubtOf(situation, status.state);
  status.workload = workload_;
  status.decision = Decide(policy, seen, LiveMemory());
  if (stage_ == Stage::kLive) decided_until_ = situation.now;
  status.explanation = Explain(policy, seen, *status.decision);
  if (group_out_of_reach_) {
    status.decision->proposal.out_of_reach = true;
    status.explanation += " The group's goal is out of reach.";
  }
  const std::optional<int> running = workload_->current ? workload_->current : desired_;
  desired_ = status.decision->desired;
  if (!workload_->slo || (!running && !workload_->readings.ready)) return;
  status.twin = Synchronise(seen.load, *workload_->slo, workload_->readings, running.value_or(0));
  status.twin->drain_seconds = TimeToDrain(seen.load, *workload_->slo, workload_->readings, status.twin->replicas,
                                           desired_.value_or(0), Seconds(policy.startup), budget);
}

void Decider::ReportSilence(const Situation& situation, SeriesStatus& status) {
  const Duration keep_for = situation.settings.keep_for;
  NoteGap(LiveMemory());
  if (!status.evaluated || situation.now > *status.evaluated + keep_for) desired_.reset();
  status.explanation = desired_ ? fmt::format("The last recommendation, {}, stands for up to {} without a load.",
                                              *desired_, FormatDuration(keep_for))
                                : "No recommendation, because the load is not known.";
}

}  // namespace foresail
