#pragma once

#include <string>
#include <string_view>

namespace foresail {

// Replicas are load over target, so the load must be a total: one that stays as it is when pods are added.
struct TotalCheck {
  std::string problem;      // What the expression gives instead, and the remedy. Empty if its text shows no fault.
  bool is_counter = false;  // That is only by the metric's name, which its values may belie.
};

TotalCheck CheckTotal(std::string_view expr);

}  // namespace foresail
