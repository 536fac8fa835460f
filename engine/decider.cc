#include "engine/decider.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "inference/models/ordinary_load.h"
#include "scaling/ceiling.h"
#include "scaling/explanation.h"

namespace foresail {

Decider::Decider(const EngineSettings& settings, const Variates& series)
    : settings_(settings), policy_(*settings.policy), series_(series), desired_history_(Trail::kSteps) {}

void Decider::Recall(const TimeGrid& grid, std::span<const double> loads) {
  for (std::int64_t i = 0; i < grid.count; ++i) {
    if (IsLoad(loads[i])) recalled_.push_back({grid.At(i), loads[i]});
  }
  std::stable_sort(recalled_.begin(), recalled_.end(), [](const auto& a, const auto& b) { return a.time < b.time; });
}

void Decider::Observe(Timestamp now, const LiveSample& sample, const Belief& belief) {
  belief_ = belief;
  projected_ = trend_.Project(belief.load);
  problem_ = sample.problem;
  const Timestamp last_load = std::exchange(load_time_, now);
  // Evaluations that never ran leave as much of a gap as those that failed.
  if (now - last_load > settings_.keep_for) NoteGap(memory_);
  // A shorter silence may be the clock jumping ahead, which must not cut short the wait after a gap.
  if (memory_.recovered_at > last_load) {
    memory_.recovered_at += std::clamp(now - last_load - settings_.keep_for / 4, Duration{}, settings_.keep_for);
  }
  if (workload_) workload_->readings = {};
  if (!sample.read_failed || now > workload_time_ + settings_.keep_for) {
    workload_ = sample.workload;
    if (workload_) workload_time_ = now;
    if (workload_ && workload_->readings.queue_length) queue_length_time_ = now;
  }
  TrackInflation(now);
  if (hold_ == Hold::kRebuilt && workload_) {
    for (const DecisionMemory::Reading& past : std::exchange(recalled_, {})) AddToHold(past);
  } else {
    std::erase_if(recalled_, [&](const auto& past) { return past.time < now - policy_.hold || past.time > now; });
    recalled_.push_back({now, belief.load});
  }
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

bool Decider::RenewDemand(Timestamp now, const Foresight& foresight) {
  if (!workload_) return false;
  Observation seen = LiveObservation(now, foresight);
  seen.workload.slo->latency = *policy_.shared_latency;
  demand_ = {SizedLoad(policy_, seen), workload_->slo->service, workload_->min, workload_->max};
  return true;
}

void Decider::TakeShare(const GoalShare& share, std::size_t index) {
  if (!workload_) return;
  Slo& slo = *workload_->slo;
  slo.latency = share.split ? share.split->latencies[index] : LatencyAlone(slo.service, *policy_.shared_latency);
  share_is_sure_ = share.fresh && share.split && !share.split->overloaded;
  group_out_of_reach_ = share.split && share.split->out_of_reach;
}

Workload Decider::PastWorkload() const {
  return {.target = workload_->target,
          .min = workload_->min,
          .max = workload_->max,
          .slo = workload_->slo,
          .ceiling = workload_->ceiling};
}

Observation Decider::ObservationAt(Timestamp now, double load, const Workload& workload,
                                   const Foresight& foresight) const {
  Observation seen{now, load, workload, foresight.forecast, foresight.foreseen};
  if (tuner_) seen.tuning = tuner_->Best();
  const EventEffect event = EffectOf(policy_.events, now, now + policy_.Lead());
  seen.event_min = event.min;
  if (event.factor > 1) {
    // The forecast follows the event's load once it has come, and multiplying that would count it twice.
    const Timestamp before = std::min(now, event.factor_start);
    const std::optional<double> ordinary =
        event.factor_is_usual ? LevelBefore(series_, settings_.step, before)
                              : OrdinaryPeak(series_, settings_.step, before, now, now + policy_.Lead());
    seen.event_load = event.factor * ordinary.value_or(now < event.factor_start ? load : 0);
  }
  return seen;
}

Observation Decider::LiveObservation(Timestamp now, const Foresight& foresight) const {
  Observation seen = ObservationAt(now, belief_.load, *workload_, foresight);
  seen.workload.current = NeededCurrent();
  seen.projected = projected_;
  seen.lag = belief_.lag;
  seen.unseen = belief_.unseen;
  seen.unconfirmed = belief_.unconfirmed;
  return seen;
}

Sight Decider::SightAt(Timestamp now, State state) const {
  if (hold_ == Hold::kUnknown || (hold_ == Hold::kProvisional && workload_->current)) return Sight::kReadingHistory;
  if (belief_.stalled) return Sight::kStalled;
  // What only its values suggest must not hold the count, which alone could show them to be innocent.
  if (!belief_.not_total.empty() && belief_.not_total == settings_.not_total) return Sight::kNoTotal;
  const std::optional<double> ready = workload_->readings.ready;
  if (workload_->ceiling && ready && IsPinned(belief_.load, *workload_->ceiling, *ready, *ready)) return Sight::kPinned;
  const bool lost_queue = !workload_->readings.queue_length && queue_length_time_ >= now - settings_.keep_for;
  return state == State::kStale || !problem_.empty() || !share_is_sure_ || lost_queue ? Sight::kImpaired
                                                                                      : Sight::kClear;
}

void Decider::BeginWarmUp(StepIndex first, StepIndex end, Timestamp now, const Vetter& vetter) {
  tuner_.reset();
  if (!workload_) return;
  if (policy_.IsTuned()) tuner_.emplace(policy_, settings_.step, workload_->slo.has_value());
  if (hold_ == Hold::kRebuilt) return;
  // What came before the history could not be vetted. A surge that was real is in the steps.
  const double ceiling = vetter.Ceiling(workload_->target);
  if (std::erase_if(recalled_, [&](const auto& past) { return past.load > ceiling; }) > 0) memory_.desired.reset();
  // Ill health or a gap holds the count for as long as it lasts, so the rebuilding starts before it.
  StepIndex believed_end = end;
  while (believed_end > std::max(first, series_.load.begin()) && std::isnan(series_.load.At(believed_end - 1))) {
    --believed_end;
  }
  rebuilding_ = {.now = now,
                 .running = std::max(NeededCurrent().value_or(0), memory_.desired.value_or(0)),
                 .recovered_at = memory_.last ? memory_.recovered_at : now + policy_.rate_window,
                 .next = believed_end - StepsIn(Reach(policy_), settings_.step) - 2};
  memory_ = {};
}

void Decider::Pass(StepIndex step, const Foresight& foresight) {
  if (!workload_) return;
  const Timestamp end = StartOf(step + 1, settings_.step);
  const float load = series_.Observed(step);
  const bool learnable = !std::isnan(series_.load.At(step));
  Workload past = PastWorkload();
  if (tuner_ && learnable) tuner_->Learn({end, load, past, foresight.forecast});
  if (!rebuilding_ || step < rebuilding_->next) return;

  RebuildUntil(step);
  const Timestamp then = std::min(rebuilding_->now, end);
  RecallUntil(then);
  past.healthy = learnable || settings_.Excludes(step);
  const Decision decision = Decide(policy_, ObservationAt(then, load, past, foresight), memory_);
  desired_history_.Set(step, static_cast<float>(*decision.desired));
  ++rebuilding_->next;
}

// The steps before `step` that did not pass are gaps. Those that the plain guards still reach may have needed what
// runs.
void Decider::RebuildUntil(StepIndex step) {
  for (; rebuilding_->next < step; ++rebuilding_->next) {
    const Timestamp then = std::min(rebuilding_->now, StartOf(rebuilding_->next + 1, settings_.step));
    RecallUntil(then);
    NoteGap(memory_);
    if (rebuilding_->now - then <= GuardsReach(policy_)) memory_.proposed.Add(then, rebuilding_->running);
  }
}

void Decider::RecallUntil(Timestamp time) {
  for (std::size_t& i = rebuilding_->next_recalled; i < recalled_.size() && recalled_[i].time <= time; ++i) {
    AddToHold(recalled_[i]);
  }
}

void Decider::AddToHold(const DecisionMemory::Reading& past) {
  memory_.proposed.Add(past.time, Propose(policy_, {.load = past.load, .workload = PastWorkload()}, {}).reactive);
}

void Decider::EndWarmUp(StepIndex end, bool provisional) {
  if (!rebuilding_) return;
  RebuildUntil(end);
  RecallUntil(rebuilding_->now);
  TakeOver(memory_, rebuilding_->now, rebuilding_->running);
  // History can be whole where the live load had a gap.
  memory_.recovered_at = std::max(memory_.recovered_at, rebuilding_->recovered_at);
  rebuilding_.reset();
  if (!provisional) recalled_ = {};
  hold_ = provisional ? Hold::kProvisional : Hold::kRebuilt;
}

void Decider::Report(Timestamp now, const Foresight& foresight, Budget& budget, SeriesStatus& status) {
  if (!status.load) {
    ReportSilence(now, status);
  } else if (workload_ && !belief_.is_counter) {
    ReportDecision(now, foresight, budget, status);
  } else {
    Withdraw();
    status.explanation = fmt::format("No recommendation, because {}.", workload_ ? belief_.not_total : problem_);
  }
  status.desired = desired_;
  if (desired_) desired_history_.Set(StepAt(now, settings_.step), static_cast<float>(*desired_));
}

void Decider::Withdraw() {
  NoteGap(memory_);
  desired_.reset();
}

void Decider::ReportDecision(Timestamp now, const Foresight& foresight, Budget& budget, SeriesStatus& status) {
  Observation seen = LiveObservation(now, foresight);
  seen.sight = SightAt(now, status.state);
  status.workload = workload_;
  status.decision = Decide(policy_, seen, memory_);
  status.explanation = Explain(policy_, seen, *status.decision);
  if (group_out_of_reach_) {
    status.decision->proposal.out_of_reach = true;
    status.explanation += " The group's goal is out of reach.";
  }
  const std::optional<int> running = workload_->current ? workload_->current : desired_;
  desired_ = status.decision->desired;
  if (!workload_->slo || (!running && !workload_->readings.ready)) return;
  status.twin = Synchronise(seen.load, *workload_->slo, workload_->readings, running.value_or(0));
  status.twin->drain_seconds = TimeToDrain(seen.load, *workload_->slo, workload_->readings, status.twin->replicas,
                                           desired_.value_or(0), Seconds(policy_.startup), budget);
}

void Decider::ReportSilence(Timestamp now, SeriesStatus& status) {
  NoteGap(memory_);
  if (!status.evaluated || now > *status.evaluated + settings_.keep_for) desired_.reset();
  status.explanation = desired_ ? fmt::format("The last recommendation, {}, stands for up to {} without a load.",
                                              *desired_, FormatDuration(settings_.keep_for))
                                : "No recommendation, because the load is not known.";
}

}  // namespace foresail
