#include <fmt/format.h>

#include "embedded/replay.html.h"
#include "embedded/replay.js.h"
#include "io/json.h"
#include "scaling/explanation.h"
#include "simulation/replay/advice.h"
#include "simulation/report/page.h"
#include "simulation/report/replay_results.h"
#include "simulation/report/replay_terms.h"
#include "simulation/report/timeline.h"

namespace foresail {
namespace {

constexpr std::size_t kMostPoints = 10'000;

std::string Frontier(const SeriesReplay& series) {
  JsonWriter json;
  const auto write = [&](std::string_view name, const Outcome& outcome) {
    json.Field("name", name);
    json.Field("late", outcome.LateShare());
    json.Field("hours", outcome.replica_hours);
  };
  json.Object([&] {
    json.Key("runs").Objects(series.runs, [&](const Run& run) { write(run.name, run.outcome); });
    json.Key("hpas").Objects(series.frontier,
                             [&](const TriedHpa& hpa) { write(Describe(hpa.settings, series.course), hpa.outcome); });
  });
  return json.Text();
}

web::Fields ChartFields(const SeriesReplay& series, std::size_t index) {
  const Course& course = series.course;
  const Run& ours = series.runs.front();
  std::vector<const Run*> runs;
  runs.reserve(series.runs.size());
  for (const Run& run : series.runs) runs.push_back(&run);
  const std::vector<Spell> late = LateSpells(course, ours);
  const auto cells_at = [&](std::size_t tick) {
    return std::vector{FormatLoad(course.load[tick]), std::to_string(ours.ready[tick]),
                       FormatLoad(ours.ready[tick] * course.model.capacity)};
  };
  return {
      {"id", fmt::format("series-{}", index)},
      {"timeline", TimelineOf(course, runs, kMostPoints).ToJson()},
      {"frontier", Frontier(series)},
      {"late", late.empty() ? "Foresail was never late."
                            : fmt::format("Spells in which Foresail was late: {}. These had most load:", late.size())},
      {"worst", WorstSpells(late, {course.start, kTick}, {"PEAK LOAD", "READY REPLICAS", "THEY CAN CARRY"}, cells_at)}};
}

web::Value OverallFields(const Replay& replay, std::optional<double> price) {
  if (replay.series.size() == 1) return false;
  web::Fields fields = web::Table(OutcomeTable(replay, Totals(replay), price));
  fields.merge(web::Fields{{"verdict", AdviseOnAll(replay).Summary()},
                           {"charted", std::to_string(kMostCharted)},
                           {"left_out", replay.series.size() > kMostCharted}});
  return fields;
}

}  // namespace

std::string RenderReplayPage(const Replay& replay, std::optional<double> price, const Subject& subject,
                             const std::string& rule) {
  const auto series_fields = [&](const SeriesReplay& series) {
    const std::size_t index = &series - replay.series.data();
    return web::Fields{{"labels", web::IfAny(replay.series.size() > 1 ? series.labels.ToString() : "")},
                       {"advice", web::ListOf(Advise(replay, series).sentences)},
                       {"outcomes", web::Table(OutcomeTable(replay, series.runs, price))},
                       {"charts", index < kMostCharted ? ChartFields(series, index) : web::Value(false)}};
  };
  return RenderReport({"replay",
                       embedded::kReplayHtml,
                       embedded::kReplayJs,
                       {{"scope", DescribeScope(replay)},
                        {"overall", OverallFields(replay, price)},
                        {"series", web::ListOf(replay.series, series_fields)},
                        {"policies", web::Fields{{"terms", PolicyTerms(replay)}}},
                        {"settings", web::Fields{{"terms", SettingTerms(replay)}}},
                        {"rule", rule}}},
                      subject);
}

}  // namespace foresail
