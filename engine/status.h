#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/count_log.h"
#include "engine/trail.h"
#include "engine/vetting/belief.h"
#include "inference/ensemble/accuracy.h"
#include "inference/models/outlook.h"
#include "scaling/capacity/finding.h"
#include "scaling/decision.h"
#include "scaling/queueing/twin.h"
#include "series/labels.h"

namespace foresail {

enum class State { kWarming, kReady, kStale };

inline constexpr std::array kStates{State::kWarming, State::kReady, State::kStale};

constexpr std::string_view NameOf(State state) {
  return std::array{"warming", "ready", "stale"}[static_cast<std::size_t>(state)];
}

// What one evaluation made of one series. Whatever is unknown is absent.
struct SeriesStatus {
  Labels labels;
  State state = State::kWarming;
  std::string reason;       // For the state.
  std::string explanation;  // For the count, or for there being none.
  Duration history_held{};

  std::optional<Timestamp> evaluated;  // When there last was a live load. All below expires `keep_for` after it.
  std::optional<double> load;
  Belief belief;                           // Of that load.
  std::optional<Forecast> forecast;        // Its bands alone.
  std::shared_ptr<const Outlook> outlook;  // May be null. In longer steps; it applies from the forecast's end on.
  std::vector<ModelShare> shares;
  std::optional<Accuracy> accuracy;
  std::optional<Workload> workload;
  std::optional<Decision> decision;  // Made now.
  std::optional<int> desired;        // The decision's, or the last one's while the load is missing.
  bool awaits_history = false;       // Which is why it may have no count.
  std::optional<Twin> twin;
  std::optional<CapacityFinding> learnt;
  std::vector<std::string> unmatched;  // Why readings are missing, which the workload does without.

  Trail trail;
  std::shared_ptr<const Trail> day;  // May be null. It ends within `trail`.
  CountLog counts;
  std::optional<int> desired_before;  // That of the evaluation before.

  std::optional<double> LoadPerReadyReplica() const {
    const std::optional<double> ready = workload ? workload->readings.ready : std::nullopt;
    return load && ready >= 1 ? std::optional(*load / *ready) : std::nullopt;
  }

  // There must be a count.
  Cause CauseOfCount() const { return decision ? decision->cause : Cause::kNoLoad; }
};

}  // namespace foresail
