#include "rules/live/snapshot.h"

#include <algorithm>

namespace foresail {

std::shared_ptr<const RuleSnapshot> WithoutExpired(std::shared_ptr<const RuleSnapshot> rule, Timestamp now) {
  const Duration keep_for = rule->config->engine.keep_for;
  const auto expired = [&](const SeriesStatus& series) {
    return (series.load || series.desired) && std::chrono::abs(now - *series.evaluated) > keep_for;
  };
  if (std::none_of(rule->series.begin(), rule->series.end(), expired)) return rule;

  auto copy = std::make_shared<RuleSnapshot>(*rule);
  for (SeriesStatus& series : copy->series) {
    if (!expired(series)) continue;
    SeriesStatus stale;
    stale.labels = std::move(series.labels);
    stale.state = State::kStale;
    stale.reason = "No evaluation has read its load for over " + FormatDuration(keep_for) + ".";
    if (!series.explanation.empty()) stale.explanation = "No recommendation, because the last one has expired.";
    stale.history_held = series.history_held;
    stale.evaluated = series.evaluated;
    stale.trail = std::move(series.trail);
    stale.day = std::move(series.day);
    stale.counts = std::move(series.counts);
    series = std::move(stale);
  }
  return copy;
}

}  // namespace foresail
