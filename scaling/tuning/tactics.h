#pragma once

#include <vector>

#include "scaling/policy.h"

namespace foresail {

// One way for the `foresail` policy to size a series.
struct Tactic {
  Margin margin;
  Duration hold{};
  double floor = 0;      // A share of the typical load.
  bool is_plain = true;  // It goes by the forecast alone: it is no reactive rule, and has no long hold or floor.

  bool operator==(const Tactic&) const = default;
  void Persist(auto& archive) { archive(margin, hold, floor, is_plain); }
};

// Those that the policy's own settings allow. The first is the one to start with, and equal margins are neighbours.
std::vector<Tactic> TacticsToTry(const Policy& policy, bool has_slo);

}  // namespace foresail
