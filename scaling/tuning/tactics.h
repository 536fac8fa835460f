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
};

// Those that a policy's own settings allow. The first is the one to start with, and equal margins are neighbours.
class Tactics {
 public:
  Tactics() = default;
  Tactics(const Policy& policy, bool has_slo);

  std::size_t size() const { return chosen_.size(); }
  Tactic operator[](std::size_t index) const { return Fitted(chosen_[index]); }

  void Persist(auto& archive) { archive(chosen_, shortest_hold_, usual_hold_, longest_hold_, has_bound_); }

 private:
  Tactic Fitted(std::size_t pattern) const;

  std::vector<std::uint8_t> chosen_;  // Patterns, from one list that all series share.
  Duration shortest_hold_{};
  Duration usual_hold_{};
  Duration longest_hold_{};
  bool has_bound_ = false;
};

}  // namespace foresail
