#pragma once

#include <string>
#include <string_view>

namespace foresail {

// The terms of a load are the series that it adds up, such as one for each pod.
struct TermCount {
  std::string expr;  // Gives the number of terms, with the load's labels. Empty if it adds nothing up that we can see.
  std::string problem;  // Why some or all of the terms cannot be counted, and the remedy.
};

// Prometheus's rate outlives its series by most of its range, and reads low meanwhile. VictoriaMetrics's does not fade.
enum class EndedRates { kFade, kStand };

TermCount CountTerms(std::string_view load, EndedRates rates = EndedRates::kFade);

}  // namespace foresail
