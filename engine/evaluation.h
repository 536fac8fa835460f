#pragma once

#include "engine/series_state.h"

// One evaluation of one series, under the policy that `live` is for.
namespace foresail {

void Observe(SeriesState& state, LiveState& live, const EngineSettings& settings, Timestamp now,
             const LiveSample& sample);

// The history is whole. A workload that waited for that can now be sized, and so need not go through it twice.
void FinishLearning(SeriesState& state, Policies policies);

// Decides, and says how the series stands. The twin's transient draws on `budget`.
SeriesStatus Report(const SeriesState& state, LiveState& live, const EngineSettings& settings, Timestamp now,
                    Budget& budget);

// The outlook is the forecast beyond the horizon.
bool IsOutlookDue(const SeriesState& state, const EngineSettings& settings, Timestamp now);
void RenewOutlook(SeriesState& state, const EngineSettings& settings, Timestamp now);

}  // namespace foresail
