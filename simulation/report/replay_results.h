#pragma once

#include "simulation/replay/replay.h"
#include "simulation/report/output.h"

// A replay's figures, in the forms that the command line and the page share. A price is that of a replica-hour.
namespace foresail {

// What was replayed, and what counts as late.
std::string DescribeScope(const Replay& replay);

TextTable OutcomeTable(const Replay& replay, const std::vector<Run>& runs, std::optional<double> price);

std::string RenderReplayJson(const Replay& replay, std::optional<double> price);
std::string RenderTimelineCsv(const Replay& replay);
// `rule` is YAML that runs what was simulated.
std::string RenderReplayPage(const Replay& replay, std::optional<double> price, const Subject& subject,
                             const std::string& rule);

}  // namespace foresail
