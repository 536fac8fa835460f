#include "audit/plain_changes.h"

#include <fmt/format.h>

#include "simulation/replay/advice.h"

namespace foresail::audit {
namespace {

constexpr int kLowestMin = 2;
constexpr double kMostOfIt = 2.0 / 3;

double ShareOfTimeAt(const Run& run, int replicas) {
  return static_cast<double>(std::ranges::count(run.replicas, replicas)) / static_cast<double>(run.replicas.size());
}

Score ScoreWith(const Course& course, OwnHpa own, const auto& change) {
  change(*own.spec);
  return ScoreOf(RunOwnHpa(course, own));
}

bool IsNoLater(const Score& score, const Score& other) {
  return *score.late <= std::max(*other.late, kNegligibleLateness);
}

std::string OfMinimum(const Finding& finding, const SeriesReplay& series, const OwnHpa& own) {
  const Score& now = *finding.simulated_hpa;
  for (int min = kLowestMin; min < own.spec->min; min += std::max(1, min / 4)) {
    const Score lowered = ScoreWith(series.course, own, [&](HpaSpec& spec) { spec.min = min; });
    const double saved = 1 - lowered.mean_replicas / now.mean_replicas;
    if (saved < kWorthSaving) break;
    if (!IsNoLater(lowered, now)) continue;
    return fmt::format(
        "It sat at its minimum of {} for {:.0f}% of the time. With minReplicas {}, its HPA alone would run {:.0f}% "
        "fewer replicas.",
        own.spec->min, 100 * ShareOfTimeAt(*series.Find(kActual), own.spec->min), min, 100 * saved);
  }
  return {};
}

std::string OfMaximum(const Finding& finding, const SeriesReplay& series, const OwnHpa& own) {
  constexpr double kNotable = 0.01;
  const double share = ShareOfTimeAt(*series.Find(kActual), own.spec->max);
  if (share < kNotable || own.spec->min == own.spec->max) return {};
  const Score raised = ScoreWith(series.course, own, [](HpaSpec& spec) { spec.max *= 2; });
  std::string text = fmt::format("It sat at its maximum of {} for {:.0f}% of the time.", own.spec->max, 100 * share);
  if (IsNoLater(*finding.simulated_hpa, raised)) return text;
  return fmt::format(
      "{} With twice that, {} of the load would be late in place of {}, or more if its pods hid the demand.", text,
      FormatShare(*raised.late), FormatShare(*finding.simulated_hpa->late));
}

std::string OfTarget(const Finding& finding, const SeriesReplay& series, const OwnHpa& own) {
  const Score& now = *finding.simulated_hpa;
  const Score& ours = *finding.foresail;
  const bool saves = finding.verdict == Verdict::kSaves;
  const auto gives_most = [&](const Score& score) {
    if (saves)
      return IsNoLater(score, now) &&
             score.mean_replicas <= std::lerp(now.mean_replicas, ours.mean_replicas, kMostOfIt);
    return *score.late <= std::lerp(*now.late, *ours.late, kMostOfIt) &&
           score.mean_replicas <= (1 + kWorthSaving) * ours.mean_replicas;
  };
  for (int percent = 5; finding.Gains() && percent <= 50; percent += 5) {
    const double factor = 1 + (saves ? percent : -percent) / 100.0;
    const Score score = ScoreWith(series.course, own, [&](HpaSpec& spec) {
      for (HpaMetric& metric : spec.metrics)
        metric.target =
            metric.kind == HpaMetric::Kind::kCpu ? std::round(factor * metric.target) : factor * metric.target;
    });
    if (!gives_most(score)) continue;
    const ScaledMetric& metric = finding.rules.front().metric;
    return fmt::format(
        "A target of {:.3g} in place of {:.3g} would give its HPA most of this: {:.1f} replicas, with {} of the load "
        "late.",
        metric.goal == ScaledMetric::Goal::kUtilization ? std::round(factor * metric.target) : factor * metric.target,
        metric.target, score.mean_replicas, FormatShare(*score.late));
  }
  return {};
}

}  // namespace

std::vector<std::string> PlainChanges(const Finding& finding, const SeriesReplay& series, const OwnHpa& own) {
  std::vector<std::string> sentences{OfMinimum(finding, series, own), OfMaximum(finding, series, own),
                                     OfTarget(finding, series, own)};
  std::erase(sentences, "");
  return sentences;
}

}  // namespace foresail::audit
