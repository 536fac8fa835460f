#include "exporter/metrics/render.h"

#include "exporter/metrics/health.h"
#include "exporter/series_labels.h"

namespace foresail {
namespace {

void AddState(const Labels& labels, State current, MetricsPage& page) {
  for (const State state : kStates) {
    page.Add(metric::kState, labels, state == current, {{"state", std::string(NameOf(state))}});
  }
}

void AddLoad(const Labels& labels, const SeriesStatus& series, MetricsPage& page) {
  page.Add(metric::kLoad, labels, series.load);
  page.Add(metric::kLag, labels, Seconds(series.belief.lag));
  for (const Doubt doubt : kDoubts) {
    if (series.belief.Has(doubt)) page.Add(metric::kLoadInDoubt, labels, 1, {{"doubt", std::string(NameOf(doubt))}});
  }
}

Duration StartupOf(const RuleConfig& rule, const SeriesStatus& series) {
  if (series.workload && series.workload->startup) return *series.workload->startup;
  return rule.engine.policy ? rule.engine.policy->startup : Policy{}.startup;
}

void AddForecast(const RuleConfig& rule, const Labels& labels, const SeriesStatus& series, MetricsPage& page) {
  const Forecast& forecast = *series.forecast;
  const Timestamp now = *series.evaluated;
  for (const Duration ahead : rule.ahead) {
    if (now + ahead >= forecast.End()) continue;
    for (const Bound bound : kBounds) {
      page.Add(metric::kPredictedLoad, labels, forecast.At(now + ahead)[bound],
               {{"ahead", FormatDuration(ahead)}, {"bound", std::string(NameOf(bound))}});
    }
  }
  if (!rule.record.empty()) {
    const Duration startup = StartupOf(rule, series);
    page.Add({rule.record, "The median forecast, one start-up time ahead."}, labels, forecast.At(now + startup).p50);
  }
  for (const ModelShare& share : series.shares) {
    page.Add(metric::kModelWeight, labels, share.weight, {{"model", std::string(share.model)}});
  }
  if (const auto& accuracy = series.accuracy) {
    page.Add(metric::kError, labels, accuracy->error);
    page.Add(metric::kNaiveError, labels, accuracy->naive_error);
    page.Add(metric::kCoverage, labels, accuracy->p90_coverage, {{"bound", "p90"}});
    page.Add(metric::kCoverage, labels, accuracy->p99_coverage, {{"bound", "p99"}});
  }
}

void AddDecision(const Labels& labels, const Workload& workload, const Decision& decision, MetricsPage& page) {
  page.Add(metric::kPredictiveReplicas, labels, decision.proposal.predictive);
  page.Add(metric::kReactiveReplicas, labels, decision.proposal.reactive);
  page.Add(metric::kPlannedLoad, labels, decision.proposal.planned_load);
  page.Add(metric::kBurst, labels, decision.burst);
  page.Add(metric::kTargetLoad, labels, LoadPerReplica(workload, decision.proposal.Replicas()));
  page.Add(metric::kHold, labels, Seconds(decision.hold));
  page.Add(metric::kFloor, labels, decision.floor);
  page.Add(metric::kMinReplicas, labels, workload.min);
  if (workload.max < kMostReplicas) page.Add(metric::kMaxReplicas, labels, workload.max);
  page.Add(metric::kCurrentReplicas, labels, workload.current);
  page.Add(metric::kPrice, labels, decision.price);
  if (decision.tuning) page.Add(metric::kObjectiveOutOfReach, labels, decision.tuning->shortfall.has_value());
}

void AddFinding(const Labels& labels, const CapacityFinding& finding, MetricsPage& page) {
  page.Add(metric::kCapacitySource, labels, 1, {{"source", std::string(NameOf(finding.source))}});
  page.Add(metric::kSearchState, labels, 1, {{"state", std::string(NameOf(finding.state))}});
  page.Add(metric::kCarried, labels, finding.carried);
  if (!finding.knee) return;
  page.Add(metric::kKnee, labels, finding.knee->low, {{"bound", "p10"}});
  page.Add(metric::kKnee, labels, finding.knee->load, {{"bound", "p50"}});
  page.Add(metric::kKnee, labels, finding.knee->high, {{"bound", "p90"}});
}

void AddPods(const RuleConfig& rule, const Labels& labels, const SeriesStatus& series, MetricsPage& page) {
  const Workload& workload = *series.workload;
  page.Add(metric::kStartup, labels, Seconds(StartupOf(rule, series)));
  page.Add(metric::kCapacity, labels, workload.capacity);
  page.Add(metric::kLoadPerReplica, labels, series.LoadPerReadyReplica());
  page.Add(metric::kGoalSignal, labels, workload.readings.signal);
  if (const std::optional<Goal>& goal = rule.engine.policy->goal) page.Add(metric::kGoalLimit, labels, goal->limit);
  if (series.learnt) AddFinding(labels, *series.learnt, page);
}

void AddTwin(const Labels& labels, const SeriesStatus& series, MetricsPage& page) {
  const Workload& workload = *series.workload;
  page.Add(metric::kSloLatency, labels, workload.slo->latency);
  page.Add(metric::kSloOutOfReach, labels, series.decision->proposal.out_of_reach);
  page.Add(metric::kServiceTime, labels, workload.slo->service.time);
  page.Add(metric::kObservedLatency, labels, workload.readings.latency);
  if (!series.twin) return;
  const Twin& twin = *series.twin;
  page.Add(metric::kTwinReplicas, labels, twin.replicas);
  page.Add(metric::kTwinResponseTime, labels, twin.response_time);
  page.Add(metric::kTwinLatency, labels, twin.latency);
  page.Add(metric::kTwinThroughput, labels, twin.throughput);
  page.Add(metric::kTwinJobs, labels, twin.jobs);
  page.Add(metric::kTwinUtilisation, labels, twin.utilisation);
  page.Add(metric::kBreakingLoad, labels, twin.breaking_load);
  page.Add(metric::kTwinDrain, labels, twin.drain_seconds);
  page.Add(metric::kTwinError, labels, twin.latency_error);
}

void AddRule(const RuleSnapshot& rule, MetricsPage& page) {
  if (rule.series.empty() && !rule.is_all_elsewhere)
    AddState({{"rule", rule.config->name}}, rule.state_without_series, page);
  for (const auto& [labels, series] : ExportSeries(rule)) {
    AddState(labels, series->state, page);
    page.Add(metric::kHistoryHeld, labels, Seconds(series->history_held));
    if (series->load) AddLoad(labels, *series, page);
    page.Add(metric::kDesiredReplicas, labels, series->desired);
    if (series->desired) page.Add(metric::kCause, labels, 1, {{"cause", std::string(NameOf(series->CauseOfCount()))}});
    if (series->load && rule.config->scale) page.Add(metric::kRecommendationMissing, labels, !series->desired);
    if (series->evaluated) page.Add(metric::kLastEvaluation, labels, UnixSeconds(*series->evaluated));
    if (series->forecast) AddForecast(*rule.config, labels, *series, page);
    if (series->decision) AddDecision(labels, *series->workload, *series->decision, page);
    if (series->decision) AddPods(*rule.config, labels, *series, page);
    if (series->decision && series->workload->slo) AddTwin(labels, *series, page);
  }
}

}  // namespace

Body RenderMetrics(const Snapshot& snapshot, const MoreMetrics& more) {
  MetricsPage page;
  for (const auto& rule : snapshot.rules) AddRule(*rule, page);
  if (more) more(page);
  AddHealth(snapshot, page);
  return std::move(page).Text();
}

}  // namespace foresail
