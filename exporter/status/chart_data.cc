#include "exporter/status/chart_data.h"

#include "exporter/forecasts_json.h"

namespace foresail {
namespace {

struct Point {
  Timestamp time;
  float load;
};

// The day's coarse trail, and then the recent one.
std::vector<Point> PastLoads(const SeriesStatus& series, Timestamp from) {
  std::vector<Point> points;
  const auto add = [&](const Trail& trail, Timestamp until) {
    Timestamp time = trail.start;
    for (const float load : trail.load) {
      if (time + trail.step > from && time < until) points.push_back({time, load});
      time += trail.step;
    }
  };
  if (series.day && from < series.trail.start) add(*series.day, series.trail.start);
  add(series.trail, Timestamp::max());
  return points;
}

}  // namespace

std::string ChartData(const RuleConfig& rule, const SeriesStatus& series, std::span<const CountChange> changes,
                      Timestamp now, TimeRange range) {
  JsonWriter json;
  json.Object([&] {
    json.Field("from", range.from);
    json.Field("now", now);
    json.Field("to", range.to);
    json.Key("load").Objects(PastLoads(series, range.from), [&](const Point& point) {
      json.Field("x", point.time);
      json.Field("y", point.load);
    });
    json.Field("live", series.load);
    json.Field("current", series.workload ? series.workload->current : std::nullopt);
    json.Field("evaluated", series.evaluated);
    WriteForecast(series.forecast, json.Key("forecast"));
    WriteForecast(series.outlook ? std::optional(series.outlook->ToForecast()) : std::nullopt, json.Key("outlook"));
    json.Key("counts").Objects(changes, [&](const CountChange& change) {
      json.Field("x", change.time);
      json.Field("y", change.count);
    });
    WriteFinding(series.learnt, json.Key("learnt"));
    if (series.learnt && rule.engine.policy->goal) json.Field("limit", rule.engine.policy->goal->limit);
  });
  return json.Text();
}

}  // namespace foresail
