#include "simulation/replay/replay.h"

#include <fmt/format.h>

#include <cmath>
#include <deque>

#include "scaling/proposal.h"
#include "scaling/shipped_hpa.h"
#include "series/error.h"

namespace foresail {
namespace {

using Progress = std::function<void(std::string_view, double)>;

void Note(const Trial& trial, Run& run) {
  run.replicas.push_back(trial.pods().replicas());
  run.ready.push_back(trial.pods().ready());
  run.is_late.push_back(trial.outcome().late > run.outcome.late);
  run.outcome = trial.outcome();
}

// One policy's simulated pods, for each series.
class Pilot {
 public:
  Pilot(const ReplaySettings& settings, const Contender& contender, Replay& replay)
      : settings_(settings), replay_(replay), run_(replay.series.front().runs.size()), trials_(replay.series.size()) {
    for (SeriesReplay& series : replay.series) {
      series.runs.push_back({contender.name});
      samples_.push_back({.labels = series.labels, .workload = settings.workloads.at(series.labels)});
      Workload& workload = *samples_.back().workload;
      workload.current.reset();
      if (contender.capacity) workload.capacity = workload.target = *contender.capacity;
    }
  }

  // `seen_at` is the time of the load that this tick's decision sees.
  std::span<const LiveSample> Sample(std::size_t tick, Timestamp seen_at, const Recording& recording) {
    for (std::size_t i = 0; i < samples_.size(); ++i) {
      LiveSample& sample = samples_[i];
      // Evaluations that are left out would have seen the loads between.
      const auto seen = std::span(replay_.series[i].course.seen).subspan(unseen_from_, tick + 1 - unseen_from_);
      sample.load = std::ranges::max(seen);
      sample.workload->healthy = recording.At(sample.labels, StepAt(seen_at, settings_.engine.step)).healthy;
      if (trials_[i]) ReadPods(trials_[i]->trial().pods(), replay_.series[i], sample);
    }
    unseen_from_ = tick + 1;
    return samples_;
  }

  void Follow(std::span<const SeriesStatus> statuses) {
    std::size_t i = 0;
    for (const SeriesStatus& status : statuses) {
      if (i == samples_.size() || status.labels != samples_[i].labels) continue;
      SeriesReplay& series = replay_.series[i];
      if (!trials_[i]) {
        const Course& course = series.course;
        const int usual = ReplicasFor(course.seen.front(), kUsualUtilisation * course.model.capacity);
        trials_[i].emplace(course, Backstop(course),
                           status.desired.value_or(std::clamp(usual, course.min, course.max)));
      }
      series.learnt = status.learnt;
      if (status.decision && status.decision->tuning) series.shortfall = status.decision->tuning->shortfall;
      trials_[i]->Tick(status.desired);
      Note(trials_[i++]->trial(), series.runs[run_]);
    }
  }

 private:
  // What the rule's queries would show of the simulated pods.
  void ReadPods(const SimulatedDeployment& pods, const SeriesReplay& series, LiveSample& sample) const {
    const Run& run = series.runs[run_];
    Workload& workload = *sample.workload;
    workload.current = pods.replicas();
    if (settings_.reads_queue_length) workload.readings.queue_length = pods.backlog();
    if (!workload.ceiling) return;
    const int ready =
        run.ready[std::max<std::int64_t>(0, std::ssize(run.ready) - StepsIn(replay_.policy.delay, kTick))];
    workload.readings.ready = ready;
    sample.load = std::min(sample.load, std::max(ready, 1) * series.course.model.capacity);
  }

  int Backstop(const Course& course) const {
    return settings_.cpu_backstop_percent.value_or(course.model.slo ? CpuBackstopFor(*course.model.slo, course.max)
                                                                    : CpuBackstopFor(replay_.policy));
  }

  const ReplaySettings& settings_;
  Replay& replay_;
  std::size_t run_;
  std::size_t unseen_from_ = 0;  // A tick.
  std::vector<LiveSample> samples_;
  std::vector<std::optional<ShippedTrial>> trials_;  // Each starts at its first recommendation.
};

void RunPolicies(const Recording& recording, const ReplaySettings& settings, Replay& replay, const Progress& progress) {
  EngineSettings without_outlook = settings.engine;
  without_outlook.outlook = {};
  without_outlook.policy->target_is_capacity |= settings.contenders.front().capacity.has_value();
  std::vector<PolicyKind> kinds;
  std::deque<Pilot> pilots;
  for (const Contender& contender : settings.contenders) {
    kinds.push_back(contender.kind);
    pilots.emplace_back(settings, contender, replay);
  }
  Engine engine(without_outlook, kinds);
  std::vector<std::span<const LiveSample>> samples(pilots.size());
  std::vector<std::vector<SeriesStatus>> statuses;
  const std::size_t ticks = replay.series.front().course.load.size();
  StepIndex played = recording.begin();
  for (std::size_t tick = 0; tick < ticks; ++tick) {
    const Timestamp seen_at = replay.start + static_cast<std::int64_t>(tick) * kTick - replay.policy.delay;
    // As when live, a step is whole once its last quarter has been seen.
    const Duration step = settings.engine.step;
    const StepIndex whole = std::max(played, StepAt(seen_at + std::min(kTick, step / 4), step));
    const bool has_new_step = whole > played || tick == 0;
    if (has_new_step) {
      recording.Play(played, whole, engine);
      played = whole;
      const bool may_train = !settings.is_quick || !engine.trained();
      if (const std::optional<TrainingJob> job = may_train ? engine.TakeTrainingJob() : std::nullopt)
        engine.Adopt(std::make_shared<const Trained>(*Train(*job)));
    }
    if (has_new_step || !settings.is_quick) {
      for (std::size_t i = 0; i < pilots.size(); ++i) samples[i] = pilots[i].Sample(tick, seen_at, recording);
      statuses = engine.EvaluateEach(seen_at, samples);
      if (engine.DoSlowWork(seen_at)) statuses = engine.EvaluateEach(seen_at, samples);
    }
    for (std::size_t i = 0; i < pilots.size(); ++i) pilots[i].Follow(statuses[i]);
    if (progress) progress("replay", static_cast<double>(tick) / static_cast<double>(ticks));
  }
}

Run RunHpa(std::string_view name, const Course& course, const HpaSpec& spec) {
  Run run{std::string(name)};
  for (Trial trial = StartHpa(course, spec); !trial.done(); Note(trial, run)) trial.Tick(trial.seen());
  return run;
}

// The recorded counts, held through any gap. Nothing unless most of them are known.
std::optional<std::vector<int>> CountsOf(const Recording& recording, const Labels& labels, const Course& course,
                                         Duration step, float Recording::Step::*count) {
  std::vector<int> counts;
  std::size_t known = 0;
  for (std::int64_t tick = 0; tick < std::ssize(course.load); ++tick) {
    const float value = recording.At(labels, StepAt(course.start + tick * kTick, step)).*count;
    const bool is_known = value >= 0 && value <= kMostReplicas;
    counts.push_back(is_known ? static_cast<int>(std::ceil(value)) : counts.empty() ? 0 : counts.back());
    if (is_known && known++ == 0) std::fill(counts.begin(), counts.end(), counts.back());
  }
  return 2 * known > counts.size() ? std::optional(counts) : std::nullopt;
}

void RunOtherHpas(const ReplaySettings& settings, SeriesReplay& series) {
  const Course& course = series.course;
  for (const int percent : {50, 70, 90}) {
    const HpaSpec spec{std::max(course.min, 1), course.max, {{HpaMetric::Kind::kCpu, 1.0 * percent}}};
    series.runs.push_back(RunHpa(fmt::format("hpa{}", percent), course, spec));
  }
  Sweep sweep(course);
  series.objective_hpa = sweep.Cheapest(1 - settings.engine.policy->objective);
  series.best_hpa = sweep.Cheapest(std::max(series.runs.front().outcome.LateShare(), kNegligibleLateness));
  sweep.Cheapest(0.1);  // So that the curve goes on to where HPAs are cheap and late.
  series.frontier = sweep.Frontier();
  if (series.best_hpa) series.runs.push_back(RunHpa(kBestHpa, course, series.best_hpa->settings.Spec(course)));
  if (series.objective_hpa && series.runs.front().outcome.LateShare() > 1 - settings.engine.policy->objective) {
    series.runs.push_back(RunHpa(kObjectiveHpa, course, series.objective_hpa->settings.Spec(course)));
  }
}

}  // namespace

std::vector<Contender> EachPolicy() {
  std::vector<Contender> contenders;
  contenders.reserve(kPolicyKinds.size());
  for (const PolicyKind kind : kPolicyKinds) contenders.push_back({std::string(NameOf(kind)), kind});
  return contenders;
}

Course CourseOf(const Recording& recording, const ReplaySettings& settings, const Labels& labels,
                const TimeRange& range) {
  const Workload& workload = settings.workloads.at(labels);
  const Policy policy = PolicyFor(*settings.engine.policy, workload);
  Course course{.start = range.from, .model = ModelOf(policy, workload), .min = workload.min, .max = workload.max};
  course.model.metrics_delay = settings.metrics_delay;
  course.model.quickest_startup = settings.quickest_startup;
  if (const auto own = settings.own_hpas.find(labels); own != settings.own_hpas.end() && own->second.cpu_request) {
    course.model.cpu_limit = course.model.capacity / *own->second.cpu_request;
  }
  if (settings.reads_queue_length) course.model.patience = Seconds(ReplaySettings::kLongest);
  for (Timestamp time = range.from; time < range.to; time += kTick) {
    course.load.push_back(recording.HeldLoad(labels, time));
    course.seen.push_back(recording.HeldLoad(labels, time - policy.delay));
  }
  return course;
}

Run FollowCounts(std::string_view name, const Course& course, const std::vector<int>& counts) {
  Run run{std::string(name)};
  for (Trial trial(course, {}, counts.front()); !trial.done(); Note(trial, run)) trial.TickAt(counts[run.ready.size()]);
  return run;
}

// Where it is known which pods were ready, they serve the load, in place of simulated ones.
std::optional<Run> RunActual(const Recording& recording, Duration step, const Labels& labels, const Course& course) {
  const auto replicas = CountsOf(recording, labels, course, step, &Recording::Step::replicas);
  if (!replicas) return std::nullopt;
  Run run = FollowCounts(kActual, course, *replicas);
  if (const auto ready = CountsOf(recording, labels, course, step, &Recording::Step::ready)) {
    Course at_once = course;
    at_once.model.startup = {};
    at_once.model.quickest_startup.reset();
    Run served = FollowCounts(kActual, at_once, *ready);
    run.ready = *ready;
    run.is_late = std::move(served.is_late);
    run.outcome.late = served.outcome.late;
    run.outcome.under_provisioned = served.outcome.under_provisioned;
  }
  return run;
}

Run RunOwnHpa(const Course& course, const OwnHpa& own) {
  if (!own.standing_wait) return RunHpa(kOwnHpa, course, *own.spec);
  Run run{std::string(kOwnHpa)};
  const int replicas =
      std::clamp(ReplicasFor(course.seen.front(), course.model.capacity), own.spec->min, own.spec->max);
  for (Trial trial(course, *own.spec, replicas); !trial.done(); Note(trial, run))
    trial.Tick(trial.pods().backlog() + *own.standing_wait * trial.seen());
  return run;
}

const Run* SeriesReplay::Find(std::string_view name) const {
  const auto found = std::find_if(runs.begin(), runs.end(), [&](const Run& run) { return run.name == name; });
  return found == runs.end() ? nullptr : &*found;
}

std::vector<Run> Totals(const Replay& replay) {
  std::vector<Run> totals;
  for (const Run& first : replay.series.front().runs) {
    const auto ran = [&](const SeriesReplay& series) { return series.Find(first.name) != nullptr; };
    if (!std::all_of(replay.series.begin(), replay.series.end(), ran)) continue;
    totals.push_back({first.name});
    for (const SeriesReplay& series : replay.series) totals.back().outcome += series.Find(first.name)->outcome;
  }
  return totals;
}

Replay RunReplay(const Recording& recording, const ReplaySettings& settings, const Progress& on_progress) {
  const Duration step = settings.engine.step;
  const Timestamp first_step = StartOf(recording.FirstTestStep(settings.engine, settings.test_from), step);
  Replay replay{.start = settings.test_from.value_or(first_step),
                .end = StartOf(recording.end(), step),
                .policy = *settings.engine.policy,
                .model = settings.engine.model};
  if (replay.end - replay.start > ReplaySettings::kLongest) {
    throw InputError(fmt::format("that would replay over {}; give --test-from {} or later",
                                 FormatDuration(ReplaySettings::kLongest),
                                 FormatTime(replay.end - ReplaySettings::kLongest)));
  }
  for (const auto& [labels, workload] : settings.workloads) {
    SeriesReplay& series = replay.series.emplace_back(
        SeriesReplay{.labels = labels,
                     .workload = workload,
                     .course = CourseOf(recording, settings, labels, {replay.start, replay.end})});
    const auto own = settings.own_hpas.find(labels);
    series.cpu_is_of_ceiling = workload.ceiling && (own == settings.own_hpas.end() || !own->second.cpu_request);
    series.capacity_is_a_guess = !workload.slo && !workload.ceiling && !workload.capacity;
    const StepIndex first = StepAt(replay.start, step);
    const double each = 1 / static_cast<double>(recording.end() - first);
    for (StepIndex i = first; i < recording.end(); ++i) {
      if (!IsLoad(recording.Load(labels, i))) series.gap_share += each;
      if (recording.At(labels, i).pinned) series.pinned_share += each;
    }
  }
  RunPolicies(recording, settings, replay, on_progress);
  double done = 0;
  for (SeriesReplay& series : replay.series) {
    if (on_progress) on_progress("tuning the HPA", done++ / static_cast<double>(replay.series.size()));
    if (auto actual = RunActual(recording, step, series.labels, series.course))
      series.runs.push_back(*std::move(actual));
    if (const auto own = settings.own_hpas.find(series.labels); own != settings.own_hpas.end()) {
      if (own->second.spec) series.runs.push_back(RunOwnHpa(series.course, own->second));
      series.remarks = own->second.remarks;
    }
    if (!settings.is_quick) RunOtherHpas(settings, series);
  }
  return replay;
}

}  // namespace foresail
