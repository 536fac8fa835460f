#pragma once

#include "engine/settings.h"

namespace foresail {

// What an engine can be set to. Each throws InputError with the cause and the remedy, and relies on those above it.
void CheckStep(Duration step);
void CheckHorizon(const EngineSettings& settings);
void CheckHistory(const EngineSettings& settings);

// `remedy` is how to set the horizon, such as "give --horizon".
void CheckLead(const Policy& policy, const EngineSettings& settings, std::string_view remedy);

// The allowed horizon that is nearest to a default one.
Duration FitHorizon(Duration horizon, Duration step);

}  // namespace foresail
