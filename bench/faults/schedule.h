#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "series/time.h"

namespace foresail::faults {

inline constexpr Duration kTick = std::chrono::seconds(15);   // Both the scrape interval and the rules'.
inline constexpr Duration kStorm = std::chrono::minutes(40);  // Every fault is over by then, and the load is level.
inline constexpr Duration kServesAgainWithin = std::chrono::minutes(3);
// A false surge can end in an incident of five holds, noticed 5 minutes on, and then a tripled hold and the descent.
inline constexpr Duration kRecoversWithin = std::chrono::minutes(55);

// What a replica of a rule that searches really carries, and the bounds of that search.
inline constexpr double kTrueCapacity = 9;
inline constexpr double kLeastCapacity = 7;
inline constexpr double kMostCapacity = 10;

// The bystander meets only the faults that are not a rule's own.
enum Rule { kBystander, kLearner, kPlain, kEveryRule };
inline constexpr std::array kRules{kBystander, kLearner, kPlain};
inline constexpr std::array kRuleNames{"bystander", "learner", "plain", "every rule"};

enum class Kind {
  kOutage,
  kRejection,
  kSlowReply,
  kEmptyReply,
  kMissingApp,
  kPartialReply,  // It lacks one pod, for all time.
  kRepeatedSamples,
  kRepeatedReply,
  kLateSamples,
  kLatePod,
  kUnscrapedPod,
  kCounterReset,
  kFalseReset,  // One sample is 1 below the last.
  kWildSamples,
  kScrapeGap,
  kChangedRule,
  kBrokenRuleFile,
  kClockJump,
  kFreeze,
  kCrash,
  kTornWrite,
  kFullDisk,
  kLostDisk,
};

// Which of a rule's reads a fault of the server meets.
enum class Reads { kAll, kLiveLoad, kHistory, kCurrent };

struct Fault {
  Kind kind = Kind::kOutage;
  Rule rule = kEveryRule;
  Reads reads = Reads::kAll;
  Timestamp from;
  Timestamp to;
  Duration amount{};  // How slow, how late, or how far the clock is off.

  bool Hits(Rule other, Timestamp now) const {
    return (rule == kEveryRule || rule == other) && from <= now && now < to;
  }
};

// One run's rules, loads and faults: a function of the seed.
struct Schedule {
  explicit Schedule(std::uint64_t schedule_seed);

  // Without the faults that should mean nothing to the bystander.
  Schedule ForBystanderAlone() const;

  // The first such fault that is under way.
  const Fault* Find(Kind kind, Rule rule, Timestamp now, Reads reads = Reads::kAll) const;

  // Those that touch the rule at any time from `first` to `last`.
  std::vector<const Fault*> During(Rule rule, Timestamp first, Timestamp last) const;

  std::string SizingOf(Rule rule) const;

  // A changed rule has another max.
  std::string RuleFile(Timestamp now) const;
  std::string Describe() const;

  bool HasCurrent(Rule rule) const { return rule != kPlain || plain_has_current; }
  Timestamp calm() const { return start + kStorm; }
  Timestamp end() const { return calm() + kRecoversWithin; }

  std::uint64_t seed;
  Timestamp start;
  std::string plain_policy;
  bool plain_has_current = false;
  bool learner_trains = false;  // That is slow, so most schedules do without.
  bool learner_has_slo = false;
  bool learner_searches = false;  // For its capacity.
  std::vector<Fault> faults;
};

}  // namespace foresail::faults
