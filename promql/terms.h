#pragma once

#include <string>
#include <string_view>

namespace foresail {

// The terms of a load are the series that it adds up, such as one for each pod.
struct TermCount {
  std::string expr;  // Gives the number of terms, with the load's labels. Empty if it adds nothing up that we can see.
  std::string problem;  // Why some or all of the terms cannot be counted, and the remedy.
};

TermCount CountTerms(std::string_view load);

}  // namespace foresail
