#pragma once

#include <memory>

#include "engine/decider.h"
#include "engine/past.h"
#include "engine/pod_learner.h"
#include "inference/ensemble/forecaster.h"

namespace foresail {

// What the step under way is taken to come to.
struct LiveStep {
  StepIndex step = 0;
  StepIndex minute = 0;  // In which that was read.
  float load = 0;

  bool operator==(const LiveStep&) const = default;
  void Persist(auto& archive) { archive(step, minute, load); }
};

struct LiveForecast {
  LiveStep from;
  Forecast forecast;
};

// The load of a series now, and what a policy makes of it.
struct LiveState {
  LiveVetting vetting;
  std::optional<double> load;  // From its observation until its report.
  std::optional<Timestamp> load_time;
  Belief belief;
  Decider decider;                               // Idle in a rule that only forecasts.
  std::optional<LiveStep> step;                  // That was last forecast from.
  std::shared_ptr<const LiveForecast> forecast;  // May be null. It follows from the rest, so it is not saved.
  std::shared_ptr<const Workload> unfinished;    // It waits for the learner. Nor is this.
  std::vector<std::string> unmatched;            // Like the load, until its report.
  std::shared_ptr<const Trail> day;              // May be null. It follows from the past.
  CountLog counts;                               // It is saved apart, as it outlasts a change of the policy.

  void Persist(auto& archive) { archive(vetting, load, load_time, belief, decider, step); }
};

// All that is known of one series. It points at nothing that can change, so it can be copied and saved.
struct SeriesState {
  Past past;
  PodLearner learner;
  std::optional<Forecaster> forecaster;
  std::shared_ptr<const Outlook> outlook;  // May be null.
  Timestamp outlook_made;
  bool awaits_full_warm_up = false;
  std::vector<LiveState> live;  // One for each policy that runs.
};

// One rule's settings, once for each policy that runs. They differ in nothing else.
using Policies = std::span<const EngineSettings>;

SeriesState NewSeries(Policies policies);

// The one way in which a series moves on by a step, whether it is live, catching up or replayed. `predictions` are
// those of `models` from that step, which is over by `now` or nearly so.
void Advance(SeriesState& state, Policies policies, const ModelSet& models, StepIndex step,
             std::span<const Distribution> predictions, Timestamp now);

// Advances each through its known steps before `end`. They share batches.
void AdvanceUntil(std::span<SeriesState* const> series, Policies policies, const ModelSet& models, StepIndex end,
                  Timestamp now);

enum class WarmUp {
  kBrief,  // Enough for a forecast and the guards, in a fiftieth of the time.
  kFull,   // Some days, so that the models can earn a record and the policies be tuned.
};

// Goes back before `end`, to advance from there.
void Rewind(SeriesState& state, Policies policies, const ModelSet& models, StepIndex end, WarmUp warm_up);

// With a load that is `lag` old, a forecast starts so much earlier, and must reach so much further.
Foresight ForesightOf(const SeriesState& state, const EngineSettings& settings, Timestamp now, Duration lag);

}  // namespace foresail
