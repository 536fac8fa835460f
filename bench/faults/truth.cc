#include "bench/faults/truth.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "scaling/queueing/sizing.h"

namespace foresail::faults {
namespace {

using namespace std::chrono_literals;
using enum Kind;

constexpr Duration kOldestView = 5min;        // The latest samples are 3 minutes old, and a rate spans one more.
constexpr Duration kEcho = 1min + 2 * kTick;  // Of one sample, in the rate.
constexpr Duration kLongestFault = 20min;
constexpr double kReadingError = 0.05;
constexpr double kCeiling = 6;

// The lowest and the highest.
std::pair<double, double> TrueLoads(const App& app, Timestamp first, Timestamp last) {
  const auto level_at = [&](Timestamp time) {
    return std::partition_point(app.true_load.begin() + 1, app.true_load.end(),
                                [&](const Sample& level) { return level.time <= time; }) -
           1;
  };
  const auto [lowest, highest] = std::minmax_element(
      level_at(first), level_at(last) + 1, [](const Sample& a, const Sample& b) { return a.value < b.value; });
  return {lowest->value, highest->value};
}

bool IsAny(const Fault* fault, std::initializer_list<Kind> kinds) {
  return std::find(kinds.begin(), kinds.end(), fault->kind) != kinds.end();
}

bool HasAny(const std::vector<const Fault*>& faults, std::initializer_list<Kind> kinds) {
  return std::any_of(faults.begin(), faults.end(), [&](const Fault* fault) { return IsAny(fault, kinds); });
}

bool IsLoss(const Fault* fault) { return IsAny(fault, {kPartialReply, kUnscrapedPod}); }

// Whether the rule loses its memory, or may.
bool StartsBetween(const Schedule& schedule, const App& app, Timestamp first, Timestamp last) {
  // A start goes on for as long as its history cannot be read.
  if (const Fault* outage = schedule.Find(kOutage, app.rule, first, Reads::kHistory)) first = outage->from;
  return (first <= schedule.start + kTick && last >= schedule.start) ||
         HasAny(schedule.During(app.rule, first - 1min, last), {kCrash, kClockJump});
}

// Whether the fault makes the load read low, with nothing in the data to show it.
bool IsBeyondTelling(const Schedule& schedule, const App& app, const Fault& fault) {
  if (IsAny(&fault, {kCounterReset, kWildSamples})) return true;  // Requests go uncounted.
  if (fault.kind == kClockJump) return fault.amount < 0s;         // The past passes for the present.
  // Together they can pass the lookback.
  if (fault.kind == kLatePod) return HasAny(schedule.During(app.rule, fault.from, fault.to), {kClockJump});
  if (!IsLoss(&fault)) return false;
  // The load had already fallen when the pod went.
  if (HasAny(schedule.During(app.rule, fault.from - kOldestView, fault.from), {kCounterReset, kWildSamples}))
    return true;
  // A new process finds the loss in the history, if that has both the pod's samples and the count of replicas.
  if (!schedule.HasCurrent(app.rule) && StartsBetween(schedule, app, fault.from, fault.to)) return true;
  for (const Fault* other : schedule.During(app.rule, fault.from - 1min, fault.to)) {
    const bool spoils_history = other->kind <= kRepeatedReply || other->kind == kFreeze;
    if (spoils_history && StartsBetween(schedule, app, other->from, other->to)) return true;
  }
  // So an earlier loss that it could not find passes for the usual.
  for (const Fault* other : schedule.During(app.rule, fault.from - 1h, fault.from - kTick)) {
    const bool is_hidden = other->kind == kPartialReply || (IsLoss(other) && !schedule.HasCurrent(app.rule));
    if (is_hidden && StartsBetween(schedule, app, other->from - kLongestFault, fault.from)) return true;
  }
  // Traffic that has moved to the other pod looks the same as a rise just as one goes.
  const double before = TrueLoads(app, fault.from - kOldestView, fault.from + kTick).first;
  return TrueLoads(app, fault.from - 1min, fault.from + kOldestView).second > 1.5 * before;
}

}  // namespace

int Bound(const std::optional<Setting>& setting) { return static_cast<int>(std::get<double>(*setting)); }

int Need(const RuleConfig& rule, double load) {
  const std::optional<Slo> slo = FixedSlo(rule);
  const double each = rule.scale->target ? std::get<double>(*rule.scale->target) : kMostCapacity;
  const double replicas = slo ? FewestReplicas(0.999 * load, *slo) : std::ceil(0.999 * load / each);
  return static_cast<int>(std::clamp<double>(replicas, Bound(rule.scale->min), Bound(rule.scale->max)));
}

int MostFor(const RuleConfig& rule, double load) {
  // A broken goal nearly doubles the count.
  return Need(rule, rule.engine.policy->search ? 2 * load * kMostCapacity / kLeastCapacity : load);
}

std::string FindShortfall(const Schedule& schedule, const App& app, const RuleConfig& rule, Timestamp now, int count) {
  const double lowest = TrueLoads(app, now - kOldestView, now).first;
  if (count >= Need(rule, (1 - kReadingError) * lowest)) return {};
  for (const Fault* fault : schedule.During(app.rule, now - kOldestView, now)) {
    // A loss may carry on from an earlier one.
    for (const Fault* cause : schedule.During(app.rule, fault->from, fault->from)) {
      const bool is_same = cause == fault || (IsLoss(cause) && IsLoss(fault));
      if (is_same && IsBeyondTelling(schedule, app, *cause)) return {};
    }
  }
  return fmt::format("though the true load has been {:.0f} or more for {}", lowest, FormatDuration(kOldestView));
}

std::string FindExcess(const Schedule& schedule, const App& app, const RuleConfig& rule, Timestamp now, int count) {
  double allowed = kWidestMargin * kHighestLoad;
  if (count <= MostFor(rule, allowed)) return {};
  bool counter_is_young = false;
  for (const Fault* fault : schedule.During(app.rule, {}, now)) {
    if (fault->kind == kWildSamples) return {};  // They go on for minutes, as a real surge does.
    counter_is_young = counter_is_young || fault->kind == kCounterReset;
    if (fault->kind != kFalseReset) continue;
    if (counter_is_young) return {};  // The spike may be no taller than a real burst, and be held as one.
    // Two that follow closely last as long as a real surge.
    if (HasAny(schedule.During(app.rule, fault->to, fault->to + 2 * kEcho), {kFalseReset})) return {};
    const bool is_alone = schedule.During(app.rule, fault->from - kEcho, fault->to + kEcho).size() == 1;
    if (now <= fault->to + kEcho || !is_alone) allowed = std::max(allowed, kCeiling * kHighestLoad);
    // A new process that has seen no load from before has nothing to compare with.
    for (const Fault* other : schedule.During(app.rule, fault->from - 2 * kEcho, fault->from)) {
      const bool hides_load = IsAny(other, {kScrapeGap, kMissingApp, kEmptyReply});
      if (hides_load && StartsBetween(schedule, app, other->from, fault->to + kEcho)) return {};
    }
  }
  if (count <= MostFor(rule, (1 + kReadingError) * allowed)) return {};
  return fmt::format("the count is {}, though the true load has never been over {:.0f}", count, kHighestLoad);
}

}  // namespace foresail::faults
