#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "scaling/capacity/knee.h"

namespace foresail {

// What a learnt capacity rests on.
enum class CapacitySource {
  kHistory,  // Replicas have carried it.
  kSearch,   // It was raised while the goal held.
  kKnee,     // The goal broke just above it.
  kBound,
};

constexpr std::string_view NameOf(CapacitySource source) {
  return std::array{"history", "search", "knee", "bound"}[static_cast<std::size_t>(source)];
}

enum class SearchState {
  kNoGoal,
  kGoalMissing,
  kGoalBroken,
  kNotFollowed,
  kAtBound,
  kAtKnee,
  kWaitingForLoad,
  kRising,
};

constexpr std::string_view NameOf(SearchState state) {
  return std::array{"no_goal",  "goal_missing", "goal_broken",      "not_followed",
                    "at_bound", "at_knee",      "waiting_for_load", "rising"}[static_cast<std::size_t>(state)];
}

// A learnt capacity, and its evidence.
struct CapacityFinding {
  double capacity = 0;
  CapacitySource source = CapacitySource::kHistory;
  SearchState state = SearchState::kNoGoal;
  std::optional<double> carried;  // For long enough, on more than one day, and with any goal met.
  std::optional<Knee> knee;
  bool may_be_far_too_low = false;  // The load never set the count, so replicas may have been idle.
  SignalCurve curve;                // Of the goal's signal.
};

// In a few sentences.
std::string Explain(const CapacityFinding& finding);

}  // namespace foresail
