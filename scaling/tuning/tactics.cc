#include "scaling/tuning/tactics.h"

#include <algorithm>

namespace foresail {
namespace {

using namespace std::chrono_literals;

constexpr Duration kMediumHold = 8min;
constexpr Duration kLongHold = 30min;

// A replica that may soon be needed is kept for its price, so a hold has little to add. A target is not run as close.
Duration ShortestHold(const Policy& policy, bool has_slo) {
  const bool runs_close = has_slo || policy.target_is_capacity;
  return runs_close && policy.KeepsByPrice() ? std::max<Duration>(policy.Lead(), 2min) : policy.hold;
}

}  // namespace

std::vector<Tactic> TacticsToTry(const Policy& policy, bool has_slo) {
  std::vector<Tactic> tactics;
  const Duration shortest = ShortestHold(policy, has_slo);
  const auto add = [&](Tactic tactic) {
    if (policy.bound) tactic.margin = {};
    tactic.hold = std::clamp(tactic.hold, shortest, policy.LongestHold());
    tactic.is_plain = !tactic.margin.utilisation && tactic.hold == shortest && tactic.floor == 0;
    if (std::find(tactics.begin(), tactics.end(), tactic) == tactics.end()) tactics.push_back(tactic);
  };
  for (const double price : {kUsualPrice, kUsualPrice / 4, 4 * kUsualPrice}) {
    for (const Duration hold : {shortest, kMediumHold, kLongHold, policy.LongestHold()}) add({{price}, hold});
    for (const double floor : {0.5, 1.0}) add({{price}, shortest, floor});
  }
  for (const double times : {0.125, 0.5, 2.0, 8.0, 16.0}) add({{times * kUsualPrice}, shortest});
  if (policy.bound) return tactics;
  for (const double utilisation : {0.9, 0.8, 0.65, 0.5, 0.35, 0.2}) {
    for (const Duration hold : {policy.hold, kLongHold}) add({{.utilisation = utilisation}, hold});
  }
  return tactics;
}

}  // namespace foresail
