#pragma once

#include <array>
#include <string>
#include <vector>

#include "rules/live/snapshot.h"

namespace foresail {

// Something that a person should look at.
struct Trouble {
  // The gravest first.
  enum class Kind {
    kRuleFailing,
    kNoCount,
    kStale,
    kGoalBroken,
    kAtMax,
    kUnhealthy,
    kIncident,
    kInDoubt,
    kOutOfReach,
    kReadingMissing,
    kRuleWarning,
  };

  Kind kind;
  std::string sentence;
};

inline constexpr std::array kTroubleNames{"rule failing", "no count",        "stale",       "goal broken",
                                          "at max",       "unhealthy",       "incident",    "in doubt",
                                          "out of reach", "reading missing", "rule warning"};

constexpr std::string_view NameOf(Trouble::Kind kind) { return kTroubleNames[static_cast<std::size_t>(kind)]; }

// Each gives the gravest first.
std::vector<Trouble> TroublesOf(const RuleSnapshot& rule);
std::vector<Trouble> TroublesOf(const RuleConfig& rule, const SeriesStatus& series);

}  // namespace foresail
