#pragma once

#include "engine/series_state.h"

// The last whole step is up to a step older than the live load, so evaluations forecast again from that.
namespace foresail {

// For series that have been observed, and are up to date. A load gets none if it is in doubt, or if the
// step before it is missing or may not be learnt from.
void ForecastFromLiveLoads(std::span<SeriesState* const> series, const EngineSettings& settings, const ModelSet& models,
                           Timestamp now);

// A live forecast stands until the load moves, so call this when anything else that it rests on changes.
void ForgetLiveForecasts(SeriesState& state);

// With the live forecast, if there is one.
Foresight ForesightOf(const SeriesState& state, const LiveState& live, const EngineSettings& settings, Timestamp now);

}  // namespace foresail
