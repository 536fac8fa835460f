#pragma once

#include <string>
#include <vector>

#include "simulation/replay/replay.h"

namespace foresail {

struct Advice {
  std::string_view word;  // "foresail", "hpa", or "neither" if the objective is out of practical reach.
  std::vector<std::string> sentences;

  std::string Summary() const;
};

// Whether this series is better off with Foresail or with an HPA, in plain words.
Advice Advise(const Replay& replay, const SeriesReplay& series);

// The same for all the series together. Its word is "mixed" unless they agree.
Advice AdviseOnAll(const Replay& replay);

// As the settings to type, such as "CPU at 70%, a scale-down window of 5m and minReplicas 4".
std::string Describe(const HpaSettings& settings, const Course& course);

std::string FormatShare(double share);

}  // namespace foresail
