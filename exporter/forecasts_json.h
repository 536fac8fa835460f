#pragma once

#include <string>

#include "io/json.h"
#include "rules/live/snapshot.h"

namespace foresail {

// /api/v1/forecasts: every rule, or only the one named. docs/reference/routes.md gives the fields.
std::string RenderForecasts(const Snapshot& snapshot, std::string_view only_rule);

// Two of its values. Either may be null.
void WriteForecast(const std::optional<Forecast>& forecast, JsonWriter& json);
void WriteFinding(const std::optional<CapacityFinding>& finding, JsonWriter& json);

}  // namespace foresail
