#pragma once

#include "rules/config/config.h"
#include "rules/placement/survey.h"

namespace foresail {

enum class Loads { kLive, kForecast };

// Runs the rules that a placement reads, as `serve` would but only until they have those loads, and takes a survey.
Survey SurveyOnce(const Config& config, const PlacementConfig& placement, Loads loads);

}  // namespace foresail
