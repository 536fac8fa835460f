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

struct Pattern {
  Margin margin;
  std::optional<Duration> hold;  // Without one, the policy's own.
  double floor = 0;
};

// Checkpoints name them by their places.
const std::vector<Pattern> kPatterns = [] {
  constexpr Duration kShortest = Duration::zero();
  std::vector<Pattern> patterns;
  for (const double price : {kUsualPrice, kUsualPrice / 4, 4 * kUsualPrice}) {
    for (const Duration hold : {kShortest, kMediumHold, kLongHold, Duration::max()})
      patterns.push_back({{price}, hold});
    for (const double floor : {0.5, 1.0}) patterns.push_back({{price}, kShortest, floor});
  }
  for (const double times : {0.125, 0.5, 2.0, 8.0, 16.0}) patterns.push_back({{times * kUsualPrice}, kShortest});
  for (const double utilisation : {0.9, 0.8, 0.65, 0.5, 0.35, 0.2}) {
    patterns.push_back({{.utilisation = utilisation}});
    patterns.push_back({{.utilisation = utilisation}, kLongHold});
  }
  return patterns;
}();

}  // namespace

Tactics::Tactics(const Policy& policy, bool has_slo)
    : shortest_hold_(ShortestHold(policy, has_slo)),
      usual_hold_(policy.hold),
      longest_hold_(policy.LongestHold()),
      has_bound_(policy.bound) {
  for (std::size_t pattern = 0; pattern < kPatterns.size(); ++pattern) {
    if (has_bound_ && kPatterns[pattern].margin.utilisation) continue;
    const auto is_same = [&, tactic = Fitted(pattern)](std::size_t other) { return Fitted(other) == tactic; };
    if (std::ranges::none_of(chosen_, is_same)) chosen_.push_back(pattern);
  }
}

Tactic Tactics::Fitted(std::size_t pattern) const {
  const auto& [margin, hold, floor] = kPatterns.at(pattern);
  Tactic tactic{has_bound_ ? Margin{} : margin,
                std::min(std::max(hold.value_or(usual_hold_), shortest_hold_), longest_hold_), floor};
  tactic.is_plain = !tactic.margin.utilisation && tactic.hold == shortest_hold_ && floor == 0;
  return tactic;
}

}  // namespace foresail
