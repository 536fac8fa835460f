#include "bench/scenarios/rig.h"

#include <fmt/format.h>

#include <cmath>

#include "engine/engine.h"
#include "scaling/queueing/queue.h"
#include "scaling/shipped_hpa.h"
#include "simulation/replay/trial.h"

namespace foresail::scenarios {
namespace {

constexpr Timestamp kStart = std::chrono::sys_days{std::chrono::year{2025} / 1 / 8};
constexpr Duration kStep = std::chrono::minutes(1);

Course CourseOf(const Scenario& scenario, const Service& service) {
  Course course{kStart, scenario.load, {scenario.past.back()}, scenario.model, 1, scenario.max};
  course.seen.insert(course.seen.end(), scenario.load.begin(), scenario.load.end() - 1);
  course.model.capacity = service.Saturation();
  return course;
}

// An overloaded queue has no steady state, and its wait is all in the backlog.
double ResponseTime(double load, const Service& service, int ready, const Served& served, double patience) {
  const Queue queue(load, service, ready);
  const double queueing = queue.IsStable() ? queue.Latency(std::nullopt) - service.time : 0;
  return service.time + std::min(patience, queueing + served.backlog_wait);
}

void Note(const Scenario& scenario, std::size_t deployment, std::size_t tick, const SimulatedDeployment& pods,
          const Served& served, Timeline& timeline) {
  const double response_time =
      ResponseTime(scenario.load[tick], scenario.services[deployment], pods.ready(), served, scenario.model.patience);
  Moment& moment = timeline[tick];
  moment.replicas += pods.replicas();
  moment.ready += pods.ready();
  moment.busy += served.utilisation * pods.ready();
  moment.response_time += response_time / static_cast<double>(scenario.services.size());
}

Timeline Run(const Scenario& scenario, const Hpa& hpa) {
  Timeline timeline(scenario.load.size());
  for (std::size_t i = 0; i < scenario.services.size(); ++i) {
    const Course course = CourseOf(scenario, scenario.services[i]);
    Trial trial(course, {1, scenario.max, {{HpaMetric::Kind::kCpu, 1.0 * hpa.percent}}}, 1);
    for (std::size_t tick = 0; tick < timeline.size(); ++tick) {
      const Served served = trial.Tick(std::nullopt);
      Note(scenario, i, tick, trial.pods(), served, timeline);
    }
  }
  return timeline;
}

EngineSettings SettingsOf(const Scenario& scenario, const Ours& ours) {
  Policy policy{.kind = ours.kind, .startup = scenario.model.startup, .delay = kTick};
  policy.shared_latency = scenario.shared_latency;
  if (!ours.holds) {
    policy.hold = {};
    policy.hold_is_set = true;
  }
  return {.step = kStep, .outlook = {}, .policy = policy};
}

LiveSample SampleOf(const Scenario& scenario, std::size_t deployment) {
  Workload workload{.target = scenario.target, .max = scenario.max, .current = 1};
  if (scenario.shared_latency) {
    workload.slo = {scenario.services[deployment], *scenario.shared_latency};
    workload.target = workload.slo->service.Saturation();
  } else {
    workload.capacity = scenario.services.front().Saturation();
  }
  return {.labels = {{"deployment", std::to_string(deployment)}}, .workload = workload};
}

// Gives the engine the `loads` of the whole steps that end at `end`, and the training that they make due.
void Teach(Engine& engine, std::span<const LiveSample> series, std::span<const double> loads, Timestamp end) {
  std::vector<StepSample> steps;
  for (; !loads.empty(); loads = loads.subspan(Ticks(kStep))) {
    steps.push_back({MeanOfValid(loads.first(Ticks(kStep)), IsLoad)});
  }
  for (const LiveSample& sample : series) engine.Record(sample.labels, StepAt(end, kStep) - std::ssize(steps), steps);
  engine.CompleteHistory(StepAt(end, kStep));
  if (const std::optional<TrainingJob> job = engine.TakeTrainingJob()) {
    engine.Adopt(std::make_shared<const Trained>(*Train(*job)));
  }
}

Timeline Run(const Scenario& scenario, const Ours& ours) {
  std::vector<Course> courses;
  std::vector<ShippedTrial> trials;
  std::vector<LiveSample> samples;
  courses.reserve(scenario.services.size());  // The trials point into it.
  for (const Service& service : scenario.services) {
    const std::optional<Slo> slo = samples.emplace_back(SampleOf(scenario, samples.size())).workload->slo;
    const int backstop = slo ? CpuBackstopFor(*slo, scenario.max) : kCpuBackstopForTarget;
    trials.emplace_back(courses.emplace_back(CourseOf(scenario, service)), backstop, 1);
  }

  Engine engine(SettingsOf(scenario, ours));
  Teach(engine, samples, std::span(scenario.past).last(ours.knows_past ? scenario.past.size() : Ticks(kStep)), kStart);
  Timeline timeline(scenario.load.size());
  for (std::size_t tick = 0; tick < timeline.size(); ++tick) {
    const Timestamp now = trials.front().trial().now();
    if (tick > 0 && tick % Ticks(kStep) == 0) {
      Teach(engine, samples, std::span(scenario.load).first(tick).last(Ticks(kStep)), now);
    }
    for (LiveSample& sample : samples) sample.load = trials.front().trial().seen();
    const std::vector<SeriesStatus> statuses = engine.Evaluate(now - kTick, samples);
    for (std::size_t i = 0; i < trials.size(); ++i) {
      const Served served = trials[i].Tick(statuses[i].desired);
      const SimulatedDeployment& pods = trials[i].trial().pods();
      Note(scenario, i, tick, pods, served, timeline);
      Workload& workload = *samples[i].workload;
      workload.current = pods.replicas();
      workload.readings = {.ready = pods.ready(),
                           .queue_length = served.backlog_wait * pods.ready() * courses[i].model.capacity};
    }
  }
  return timeline;
}

}  // namespace

std::string Describe(const Autoscaler& autoscaler) {
  if (const Hpa* hpa = std::get_if<Hpa>(&autoscaler)) return fmt::format("HPA at {}%", hpa->percent);
  const Ours& ours = std::get<Ours>(autoscaler);
  return fmt::format("{}{}{}", NameOf(ours.kind), ours.holds ? "" : ", no hold", ours.knows_past ? ", trained" : "");
}

Timeline Simulate(const Scenario& scenario, const Autoscaler& autoscaler) {
  return std::visit([&](const auto& chosen) { return Run(scenario, chosen); }, autoscaler);
}

double SecondsOrNan(std::optional<Duration> duration) { return duration ? Seconds(*duration) : std::nan(""); }

}  // namespace foresail::scenarios
