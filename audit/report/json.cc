#include "io/json.h"

#include "audit/report/report.h"

namespace foresail::audit {
namespace {

template <typename T>
void WriteIfAny(std::string_view key, const std::optional<T>& value, JsonWriter& json, const auto& write_fields) {
  json.Key(key);
  value ? json.Object([&] { write_fields(*value); }) : json.Value(std::nullopt);
}

void Write(std::string_view key, const std::optional<Score>& maybe, JsonWriter& json) {
  WriteIfAny(key, maybe, json, [&](const Score& score) {
    json.Field("mean_replicas", score.mean_replicas);
    json.Field("late", score.late);
    json.Field("short_seconds", score.late ? std::optional(Seconds(score.short_for)) : std::nullopt);
  });
}

void Write(std::string_view key, const Amount& amount, const Price& price, JsonWriter& json) {
  json.Key(key).Object([&] {
    json.Field("replicas", amount.replicas);
    json.Field("cores", amount.cores);
    json.Field("monthly_cost", amount.cores * price.per_core);
  });
}

void Write(const Scorecard& card, JsonWriter& json) {
  WriteIfAny("shadow", card.shadow, json, [&](const Scorecard::Shadow& shadow) {
    json.Field("from", shadow.from);
    json.Field("to", shadow.to);
    Write("ran", shadow.ran, json);
    Write("recommended", shadow.recommended, json);
    json.Field("avoided_seconds", Seconds(shadow.avoided));
    json.Field("caused_seconds", Seconds(shadow.caused));
  });
  WriteIfAny("handover", card.handover, json, [&](const Scorecard::Handover& handover) {
    json.Field("time", handover.time);
    Write("before", handover.before, json);
    Write("after", handover.after, json);
    json.Field("load_ratio", handover.before ? std::optional(handover.load_ratio) : std::nullopt);
  });
}

void Write(const Finding& finding, const Price& price, JsonWriter& json) {
  const Autoscaler& autoscaler = finding.workload.autoscaler;
  json.Field("namespace", autoscaler.target.name_space);
  json.Field("name", autoscaler.target.name);
  json.Field("kind", autoscaler.target.kind.name);
  json.Field("autoscaler", finding.workload.IsFixed() ? std::nullopt : std::optional(autoscaler.name));
  json.Field("verdict", NameOf(finding.verdict));
  json.Field("reason", finding.reason);
  json.Key("remarks").Array(finding.remarks);
  json.Field("startup_seconds", finding.startup ? std::optional(Seconds(*finding.startup)) : std::nullopt);
  json.Field("cores_per_replica", finding.cores);
  Write("actual", finding.actual, json);
  Write("simulated_hpa", finding.simulated_hpa, json);
  Write("foresail", finding.foresail, json);
  Write("if_confirmed", finding.if_confirmed, json);
  const auto amount = [&](double replicas) { return Amount{replicas, replicas * finding.cores.value_or(kGap)}; };
  Write("saved", amount(finding.ReplicasSaved()), price, json);
  Write("to_confirm", amount(finding.ReplicasToConfirm()), price, json);
  WriteIfAny("goal", finding.goal, json, [&](const ProposedGoal& goal) {
    json.Field("query", goal.query);
    json.Field("below", goal.below);
    json.Field("description", goal.description);
  });
  WriteIfAny("scorecard", finding.scorecard, json, [&](const Scorecard& card) { Write(card, json); });
}

}  // namespace

std::string RenderJson(const Results& results, const Price& price) {
  const Totals totals(results);
  JsonWriter json;
  json.Object([&] {
    json.Field("from", results.start);
    json.Field("to", results.end);
    json.Field("left_out", results.left_out);
    json.Field("price_per_core", price.per_core);
    json.Key("totals").Object([&] {
      Write("running", totals.running, price, json);
      Write("saved", totals.saved, price, json);
      Write("for_safety", totals.for_safety, price, json);
      Write("to_confirm", totals.to_confirm, price, json);
    });
    json.Key("workloads").Objects(results.findings, [&](const Finding& finding) { Write(finding, price, json); });
  });
  return json.Text();
}

}  // namespace foresail::audit
