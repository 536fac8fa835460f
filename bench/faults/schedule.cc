#include "bench/faults/schedule.h"

#include <fmt/format.h>

#include <algorithm>

#include "bench/faults/dice.h"

namespace foresail::faults {
namespace {

using namespace std::chrono_literals;
using enum Kind;

// In the order of their enums.
constexpr std::array kKindNames{"outage",        "rejection",        "slow reply",     "empty reply",  "missing app",
                                "partial reply", "repeated samples", "repeated reply", "late samples", "late pod",
                                "unscraped pod", "counter reset",    "false reset",    "wild samples", "scrape gap",
                                "changed rule",  "broken file",      "clock jump",     "freeze",       "crash",
                                "torn write",    "full disk",        "lost disk"};
constexpr std::array kReadNames{"", ", on live reads", ", on reads of history", ", on reads of current"};

constexpr Timestamp kEarliestStart = std::chrono::sys_days{std::chrono::January / 5 / 2026};

Duration DrawClockError(Dice& dice) {
  const Duration most = dice.Pick(std::array<Duration, 5>{5s, 1min, 10min, 3h, std::chrono::years(50)});
  return dice.Between(most / 10, most) * (dice.OneIn(2) ? 1 : -1);
}

Fault DrawFault(Dice& dice, Timestamp start) {
  const auto last_kind = static_cast<int>(kLostDisk);
  Fault fault{.kind = dice.OneIn(6) ? kCrash : static_cast<Kind>(dice.Between(0, last_kind))};
  fault.from = dice.OneIn(8) ? start : start + dice.Between(0s, kStorm - 1min) / kTick * kTick;
  const Duration longest = dice.Pick(std::array<Duration, 3>{1min, 5min, 20min});
  fault.to = std::min(fault.from + dice.Between(kTick, fault.kind == kCrash ? 1min : longest), start + kStorm);
  const bool of_server = fault.kind <= kScrapeGap;
  // The simulation has one thread, on which the bystander must not be the one to wait.
  if (fault.kind == kSlowReply || fault.kind == kChangedRule || (of_server && !dice.OneIn(3))) {
    fault.rule = dice.OneIn(2) ? kLearner : kPlain;
  }
  if (fault.kind <= kRepeatedReply && dice.OneIn(2)) fault.reads = static_cast<Reads>(dice.Between(1, 3));
  if (fault.kind == kSlowReply || fault.kind == kLateSamples || fault.kind == kLatePod) {
    fault.amount = dice.Between(kTick, dice.OneIn(2) ? 45s : 3min);
  }
  if (fault.kind == kFalseReset) {
    if (dice.OneIn(3)) fault.from = start - dice.Between(0min, 50min);
    fault.to = fault.from + kTick;
  }
  if (fault.kind == kClockJump) fault.amount = DrawClockError(dice);
  if (fault.kind >= kTornWrite && dice.OneIn(3)) fault.from = start;  // That is when models are saved.
  return fault;
}

// Only a restart finds what has become of the disk.
Fault DrawCrashIn(Dice& dice, const Fault& of_disk) {
  const Timestamp from = of_disk.from + dice.Between(0s, of_disk.to - of_disk.from - kTick) / kTick * kTick;
  return {.kind = kCrash, .from = from, .to = from + kTick};
}

// A server that can answer a live read may fail under a start's reads of history. By chance the two would seldom meet.
Fault DrawHistoryOutage(Dice& dice, const Fault& crash, Timestamp calm) {
  return {.reads = Reads::kHistory, .from = crash.from, .to = std::min(crash.to + dice.Between(1min, 10min), calm)};
}

}  // namespace

Schedule::Schedule(std::uint64_t schedule_seed) : seed(schedule_seed) {
  Dice dice(seed);
  start = kEarliestStart + dice.Between(0s, 7 * 24h);
  plain_policy = dice.Pick(std::array{"reactive", "reactive", "foresail", "twin"});
  plain_has_current = !dice.OneIn(3);
  learner_trains = dice.OneIn(4);
  learner_has_slo = dice.OneIn(3);
  for (std::int64_t left = dice.Between(1, 12); left > 0; --left) {
    faults.push_back(DrawFault(dice, start));
    if (faults.back().kind >= kTornWrite) faults.push_back(DrawCrashIn(dice, faults.back()));
    if (faults.back().kind == kCrash && dice.OneIn(4)) faults.push_back(DrawHistoryOutage(dice, faults.back(), calm()));
  }
  std::stable_sort(faults.begin(), faults.end(), [](const Fault& a, const Fault& b) { return a.from < b.from; });
  learner_searches = !learner_has_slo && dice.OneIn(2);
}

Schedule Schedule::ForBystanderAlone() const {
  Schedule alone = *this;
  std::erase_if(alone.faults,
                [](const Fault& fault) { return fault.rule != kEveryRule || fault.kind == kBrokenRuleFile; });
  return alone;
}

const Fault* Schedule::Find(Kind kind, Rule rule, Timestamp now, Reads reads) const {
  const auto found = std::find_if(faults.begin(), faults.end(), [&](const Fault& fault) {
    return fault.kind == kind && fault.Hits(rule, now) && (fault.reads == Reads::kAll || fault.reads == reads);
  });
  return found == faults.end() ? nullptr : &*found;
}

std::vector<const Fault*> Schedule::During(Rule rule, Timestamp first, Timestamp last) const {
  std::vector<const Fault*> found;
  for (const Fault& fault : faults) {
    if (fault.from <= last && fault.Hits(rule, std::max(first, fault.from))) found.push_back(&fault);
  }
  return found;
}

std::string Schedule::SizingOf(Rule rule) const {
  if (rule == kLearner && learner_has_slo) return "slo: {latency: 1s, service_time: 100ms}, bound: p90, hold: 5m";
  if (rule != kLearner || !learner_searches) return "target: 10";
  return fmt::format(
      "capacity: auto, search: {{min: {}, max: {}, every: 4m}}, ready: learner_replicas, "
      "goal: {{query: learner_signal, below: 1}}, bound: p90, hold: 5m",
      kLeastCapacity, kMostCapacity);
}

std::string Schedule::RuleFile(Timestamp now) const {
  const auto describe = [&](Rule rule, std::string_view keys, std::string_view policy) {
    const char* name = kRuleNames[rule];
    return fmt::format(
        "  - {{name: {0}, expr: 'sum by (app) (rate({0}_total[1m]))', outlook: 0s, {1},\n"
        "     scale: {{policy: {2}, {5}, min: 2, max: {3}{4}}}}}\n",
        name, keys, policy, (rule == kBystander ? 40 : 1000) + (Find(kChangedRule, rule, now) ? 5 : 0),
        HasCurrent(rule) ? fmt::format(", current: {}_replicas", name) : "", SizingOf(rule));
  };
  return "prometheus: {url: 'http://127.0.0.1:1'}\ngroups:\n- name: shop\n  rules:\n" +
         describe(kBystander, "model: holt, history: 1h", "foresail") +
         describe(kLearner, learner_trains ? "model: linear, history: 10h" : "model: auto, history: 1h", "foresail") +
         describe(kPlain, "model: naive, history: 1h", plain_policy);
}

std::string Schedule::Describe() const {
  std::string text = fmt::format("seed {}: plain has policy {}, {} current; learner has {}\n", seed, plain_policy,
                                 plain_has_current ? "with" : "without", SizingOf(kLearner));
  for (const Fault& fault : faults) {
    text += fmt::format("  {:7.0f}s to {:5.0f}s: {}{} for {}{}\n", Seconds(fault.from - start),
                        Seconds(fault.to - start), kKindNames[static_cast<std::size_t>(fault.kind)],
                        fault.amount == 0s ? "" : fmt::format(" by {}s", Seconds(fault.amount)), kRuleNames[fault.rule],
                        kReadNames[static_cast<std::size_t>(fault.reads)]);
  }
  return text;
}

}  // namespace foresail::faults
