#include "audit/verdict.h"

#include <fmt/format.h>

#include <cmath>

#include "simulation/replay/advice.h"

namespace foresail::audit {
namespace {

constexpr double kFaithful = 0.1;
constexpr double kTypicalEnough = 0.8;
constexpr double kWorthProtecting = 0.0025;

std::string FewerOrMore(double share_saved) {
  const double percent = std::round(100 * share_saved);
  if (percent == 0) return "as many replicas";
  return fmt::format("{:.0f}% {} replicas", std::abs(percent), percent > 0 ? "fewer" : "more");
}

std::string WhyUnfaithful(const Finding& finding) {
  const char* remedy = "check that this autoscaler ran all the time, with these settings";
  if (!finding.workload.is_from_file) remedy = "its HPA may have a behavior, so give its manifest with --hpa";
  if (finding.workload.IsFixed()) remedy = "something other than an HPA changes its count";
  return fmt::format("the simulation has {:.1f} replicas where {:.1f} ran; {}", finding.simulated_hpa->mean_replicas,
                     finding.actual->mean_replicas, remedy);
}

}  // namespace

void Judge(Finding& finding) {
  const auto decide = [&](Verdict verdict, std::string reason) {
    finding.verdict = verdict;
    finding.reason = std::move(reason);
  };
  if (!(std::abs(finding.simulated_hpa->mean_replicas / finding.actual->mean_replicas - 1) <= kFaithful))
    return decide(Verdict::kUnknown, WhyUnfaithful(finding));

  // Each gain must hold against both what ran and its simulation.
  const double saved = 1 - finding.foresail->mean_replicas / finding.Baseline();
  const double was_late = std::min(*finding.actual->late, *finding.simulated_hpa->late);
  const double late = *finding.foresail->late;
  const std::string lateness = fmt::format("{} of the load late against {}", FormatShare(late), FormatShare(was_late));
  if (was_late >= kWorthProtecting && late <= was_late / 2 && !finding.late_is_a_guess)
    return decide(Verdict::kProtects, fmt::format("{}, with {}", lateness, FewerOrMore(saved)));
  const std::string comparison = fmt::format("{}, with {}", FewerOrMore(saved), lateness);
  if (saved < kWorthSaving || late > std::max(was_late, kNegligibleLateness))
    return decide(Verdict::kKeep, "Foresail would run " + comparison);
  if (finding.share_of_usual_load >= kTypicalEnough) return decide(Verdict::kSaves, comparison);
  decide(Verdict::kUnknown,
         fmt::format("Foresail would run {}, but on days with {:.0f}% of its usual load; give --test-from a week ago",
                     FewerOrMore(saved), 100 * finding.share_of_usual_load));
}

}  // namespace foresail::audit
