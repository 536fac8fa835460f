#include "exporter/forecasts_json.h"

#include "exporter/series_labels.h"

namespace foresail {
namespace {

std::optional<std::string_view> IfAny(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

void WriteSeries(const ExportedSeries& exported, JsonWriter& json) {
  const SeriesStatus& series = *exported.status;
  const std::optional<Decision>& decision = series.decision;
  json.Field("labels", exported.labels);
  json.Field("state", NameOf(series.state));
  json.Field("reason", series.reason);
  json.Field("explanation", IfAny(series.explanation));
  json.Field("evaluated", series.evaluated);
  json.Field("history_held_seconds", Seconds(series.history_held));
  json.Field("load", series.load);
  json.Field("lag_seconds", series.load ? std::optional(Seconds(series.belief.lag)) : std::nullopt);
  json.Field("not_total", IfAny(series.belief.not_total));
  json.Field("predictive_replicas", decision ? decision->proposal.predictive : std::nullopt);
  json.Field("reactive_replicas", decision ? std::optional(decision->proposal.reactive) : std::nullopt);
  json.Field("desired_replicas", series.desired);
  json.Field("burst", decision ? std::optional(decision->burst) : std::nullopt);
  WriteFinding(series.learnt, json.Key("learnt"));
  json.Key("model_weights").Object([&] {
    for (const ModelShare& share : series.shares) json.Field(share.model, static_cast<float>(share.weight));
  });
  WriteForecast(series.forecast, json.Key("forecast"));
}

}  // namespace

void WriteForecast(const std::optional<Forecast>& forecast, JsonWriter& json) {
  if (!forecast) return json.Value(std::nullopt);
  Timestamp time = forecast->Start();
  json.Objects(forecast->bands, [&](const Band& band) {
    json.Field("timestamp", time);
    for (const Bound bound : kBounds) json.Field(NameOf(bound), band[bound]);
    time += forecast->step;
  });
}

void WriteFinding(const std::optional<CapacityFinding>& finding, JsonWriter& json) {
  if (!finding) return json.Value(std::nullopt);
  json.Object([&] {
    json.Field("capacity", finding->capacity);
    json.Field("source", NameOf(finding->source));
    json.Field("search", NameOf(finding->state));
    json.Field("explanation", Explain(*finding));
    json.Field("knee", finding->knee ? std::optional(finding->knee->load) : std::nullopt);
    json.Key("curve").Objects(finding->curve.points(), [&](const SignalCurve::Point& point) {
      json.Field("load", point.load);
      json.Field("signal", point.signal);
    });
  });
}

std::string RenderForecasts(const Snapshot& snapshot, std::string_view only_rule) {
  auto rules = snapshot.rules;
  std::erase_if(rules, [&](const auto& rule) { return !only_rule.empty() && rule->config->name != only_rule; });
  JsonWriter json;
  json.Object([&] {
    json.Key("rules").Objects(rules, [&](const auto& rule) {
      const EngineSettings& engine = rule->config->engine;
      json.Field("name", rule->config->name);
      json.Field("group", rule->config->group);
      json.Field("expr", rule->config->expr);
      json.Field("step_seconds", Seconds(engine.step));
      json.Field("history_needed_seconds", Seconds(engine.StepsToForecast() * engine.step));
      json.Field("problem", IfAny(rule->problem));
      json.Key("warnings").Array(rule->warnings);
      json.Field("training", rule->training);
      json.Key("series").Objects(ExportSeries(*rule), [&](const auto& series) { WriteSeries(series, json); });
    });
  });
  return json.Text();
}

}  // namespace foresail
