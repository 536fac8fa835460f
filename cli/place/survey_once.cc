#include "cli/place/survey_once.h"

#include <fmt/format.h>

#include "remote_read/prometheus_source.h"
#include "rules/live/live_rule.h"

namespace foresail {
namespace {

void RunUntilTrained(LiveRule& rule) {
  const auto catch_up = [&] {
    while (rule.CatchUp()) {
    }
    rule.Evaluate();
  };
  catch_up();
  rule.TrainIfDue();
  rule.Evaluate();  // This adopts what was trained.
  catch_up();
}

}  // namespace

Survey SurveyOnce(const Config& config, const PlacementConfig& placement, Loads loads) {
  const std::shared_ptr<SeriesSource> source = ConnectToPrometheus(config.prometheus);
  GoalBoard goals;
  std::vector<std::shared_ptr<LiveRule>> rules;
  for (const RuleConfig& rule : config.rules) {
    if (!rule.feeds_placement || rule.group != placement.group) continue;
    LiveRule& live = *rules.emplace_back(std::make_shared<LiveRule>(rule, source, WallClock, nullptr, goals));
    live.Evaluate();
    if (loads == Loads::kForecast) RunUntilTrained(live);
  }
  bool source_failed = false;
  for (const auto& rule : rules) {
    rule->Evaluate();  // A later rule's training may have outlasted this one's values.
    const std::shared_ptr<const RuleSnapshot> snapshot = rule->snapshot();
    source_failed =
        source_failed || snapshot->counters.source.failures[static_cast<int>(ReadError::Kind::kUnreachable)] > 0;
    for (const SeriesStatus& series : snapshot->series) {
      if (series.forecast || loads == Loads::kLive) continue;
      fmt::print(stderr, "warning: rule {} has no forecast for {}, so its live load stands in. {}\n",
                 rule->config().name, series.labels.ToString(), series.reason);
    }
  }
  Survey survey = TakeSurvey(placement, *source, rules, WallClock());
  survey.source_failed = survey.source_failed || source_failed;
  return survey;
}

}  // namespace foresail
