#include "bench/capacity/loop.h"

#include "scaling/shipped_hpa.h"
#include "simulation/replay/trial.h"

namespace foresail::capacity {
namespace {

using namespace std::chrono_literals;

constexpr Duration kStep = 1min;
constexpr std::int64_t kTicksInStep = kStep / kTick;
constexpr int kMin = 2;
constexpr int kMax = 5000;

// What Prometheus has of one tick.
struct Scrape {
  double load;
  int replicas;
  int ready;
  double signal;
};

// The pods see a slower release as more load.
Course CourseOf(const Recording& load, const HiddenService& service, Timestamp start, Timestamp end) {
  Course course{.start = start, .model = {.capacity = kSaturation}, .min = kMin, .max = kMax};
  for (Timestamp time = start; time < end; time += kTick)
    course.load.push_back(load.HeldLoad({}, time) * service.Slowness(time));
  course.seen = course.load;
  return course;
}

EngineSettings SettingsOf(ModelKind model, const HiddenService& service, Scaler scaler) {
  Policy policy{.rate_window = kSignalWindow, .target_is_capacity = true};
  if (scaler == Scaler::kSearch) {
    policy.search.emplace();
    policy.goal = {service.Limit(), kSignalWindow};
  }
  return {.model = model, .step = kStep, .outlook = {}, .policy = policy};
}

LiveSample SampleOf(const Scrape& scrape, double true_capacity, Scaler scaler) {
  Workload workload{.target = 0, .min = kMin, .max = kMax, .current = scrape.replicas};
  workload.readings = {.ready = scrape.ready, .signal = scrape.signal};
  if (scaler == Scaler::kTold) workload.capacity = workload.target = true_capacity;
  return {.load = scrape.load, .workload = workload};
}

StepSample StepOf(const Scrape& last) {
  return {.load = last.load, .replicas = 1.0 * last.replicas, .ready = 1.0 * last.ready, .signal = last.signal};
}

Tactic TacticOf(const SeriesStatus& status) {
  if (!status.decision || !status.decision->tuning) return {};
  const Tuning& tuning = *status.decision->tuning;
  return {tuning.margin, tuning.hold, tuning.floor > 0 ? 1.0 : 0.0};
}

}  // namespace

Timestamp Loops::handover() const { return StartOf(load_.begin(), kStep) + kUnderHpa; }
Timestamp Loops::end() const { return StartOf(load_.end(), kStep); }

void Loops::TrainIfDue(Engine& engine, StepIndex step) {
  const std::optional<TrainingJob> job = engine.TakeTrainingJob();
  if (!job) return;
  std::shared_ptr<const Trained>& trained = trained_[step];
  if (!trained) trained = std::make_shared<const Trained>(*Train(*job));
  engine.Adopt(trained);
}

std::vector<Tick> Loops::Run(HiddenService service, Scaler scaler) {
  const Timestamp start = StartOf(load_.begin(), kStep);
  const Course whole = CourseOf(load_, service, start, end());
  const Course ours = CourseOf(load_, service, handover(), end());
  const EngineSettings settings = SettingsOf(model_, service, scaler);
  const std::int64_t ticks_of_delay = settings.policy->delay / kTick;
  Trial hpa = StartHpa(whole, {kMin, kMax, {{HpaMetric::Kind::kCpu, 50}}});
  std::optional<ShippedTrial> shipped;
  Engine engine(settings);
  std::vector<Scrape> scrapes;
  std::vector<Tick> ticks;

  for (Timestamp now = start; now < end(); now += kTick) {
    const bool is_ours = scaler != Scaler::kHpa && now >= handover();
    const std::int64_t seen = std::ssize(scrapes) - ticks_of_delay;
    const StepIndex step = load_.begin() + seen / kTicksInStep;
    if (seen >= 0 && (seen + 1) % kTicksInStep == 0 && scaler != Scaler::kHpa)
      engine.Record({}, step, std::array{StepOf(scrapes[seen])});
    SeriesStatus status;
    if (is_ours) {
      if (!shipped || (seen + 1) % kTicksInStep == 0) {
        engine.CompleteHistory(load_.begin() + (seen + 1) / kTicksInStep);
        TrainIfDue(engine, step);
      }
      if (!shipped) shipped.emplace(ours, kHighestCpuBackstop, hpa.pods().replicas());
      const std::array sample{SampleOf(scrapes[seen], service.Capacity(now), scaler)};
      status = std::move(engine.Evaluate(now - settings.policy->delay, sample).front());
    }

    const Served served = is_ours ? shipped->Tick(status.desired) : hpa.Tick({});
    const SimulatedDeployment& pods = is_ours ? shipped->trial().pods() : hpa.pods();
    const double load = load_.HeldLoad({}, now);
    const double signal = service.Serve(now, load, pods.ready(), served.backlog_wait);
    scrapes.push_back({load, pods.replicas(), pods.ready(), signal});
    if (now < handover()) continue;
    ticks.push_back({load, pods.replicas(), load > pods.ready() * service.Capacity(now), signal > service.Limit(),
                     status.workload ? status.workload->target : 0, TacticOf(status)});
  }
  return ticks;
}

}  // namespace foresail::capacity
