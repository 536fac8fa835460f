#pragma once

#include <string>

#include "bench/faults/fake_prometheus.h"
#include "rules/config/config.h"

// Judges a count by the true load, which the product cannot see.
namespace foresail::faults {

inline constexpr double kWidestMargin = 3;  // Of a forecast over the highest load, which jumps fivefold.

// The rules here have constants for all of these.
int Bound(const std::optional<Setting>& setting);
int Need(const RuleConfig& rule, double load);
int MostFor(const RuleConfig& rule, double load);

// Each says what is wrong, or nothing. The first is for a count that has just fallen.
std::string FindShortfall(const Schedule& schedule, const App& app, const RuleConfig& rule, Timestamp now, int count);
std::string FindExcess(const Schedule& schedule, const App& app, const RuleConfig& rule, Timestamp now, int count);

}  // namespace foresail::faults
