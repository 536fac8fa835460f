#include "simulation/report/backtest_page.h"

#include <fmt/format.h>

#include "embedded/backtest.html.h"
#include "embedded/backtest.js.h"
#include "scaling/explanation.h"
#include "simulation/report/backtest_results.h"
#include "simulation/report/page.h"
#include "simulation/report/thin.h"
#include "simulation/verdict.h"

namespace foresail {
namespace {

constexpr std::size_t kMostPoints = 20'000;

std::string_view MeaningOf(ModelKind model) {
  switch (model) {
    case ModelKind::kAuto:
      return "The default: a blend of mlp, linear and naive, weighted by their recent errors.";
    case ModelKind::kMlp:
      return "A small pretrained network, fine-tuned on this history.";
    case ModelKind::kPretrained:
      return "That network as it is shipped.";
    case ModelKind::kWtt:
      return "The WTT-iTransformer network, fine-tuned on this history.";
    case ModelKind::kITransformer:
      return "The iTransformer network, trained on this history alone.";
    case ModelKind::kLinear:
      return "A linear regression on the recent load.";
    case ModelKind::kSeasonal:
      return "The last days at this time, moved to today's level.";
    case ModelKind::kHolt:
      return "A smoothed level and trend.";
    case ModelKind::kNaive:
      return "The last value, repeated.";
  }
  return {};
}

std::vector<Spell> Misses(const SeriesResult& series) {
  return FindSpells(series.load.size(),
                    [&](std::size_t i) { return series.foreseen[i] ? series.load[i] - series.foreseen[i]->p99 : 0; });
}

std::string DescribeMisses(const SeriesResult& series, const std::vector<Spell>& misses) {
  if (misses.empty()) return "There was no miss: the load never passed the forecast's p99.";
  std::size_t missed = 0;
  for (const Spell& miss : misses) missed += miss.end - miss.first;
  std::size_t judged = 0;
  for (std::size_t i = 0; i < series.load.size(); ++i) judged += series.foreseen[i] && IsLoad(series.load[i]) ? 1 : 0;
  return fmt::format(
      "Misses: {}. A miss is a spell in which the load passed the forecast's p99. They took {:.1f}% of the time, where "
      "1% is to be expected. These passed it by most:",
      misses.size(), 100.0 * static_cast<double>(missed) / static_cast<double>(judged));
}

std::string ChartData(const SeriesResult& series, const TimeGrid& grid, const std::vector<Spell>& misses) {
  const std::size_t merged = ValuesInPoint(series.load.size(), kMostPoints);
  JsonWriter json;
  const auto write_means = [&](std::string_view name, const std::vector<double>& values) {
    json.Key(name).Array(Thin(values, merged, [](auto some) { return static_cast<float>(MeanOfValid(some, IsLoad)); }));
  };
  json.Object([&] {
    json.Field("start", grid.start);
    json.Field("end", grid.Last());
    json.Field("step", static_cast<double>(merged) * Seconds(grid.step));
    json.Field("steps_in_point", merged);
    write_means("load", {series.load.begin(), series.load.end()});
    for (const Bound bound : kBounds) {
      std::vector<double> values;
      values.reserve(series.foreseen.size());
      for (const std::optional<Band>& band : series.foreseen) values.push_back(band ? (*band)[bound] : kGap);
      write_means(NameOf(bound), values);
    }
    json.Key("misses").Objects(misses, [&](const Spell& miss) {
      json.Field("x", grid.At(static_cast<std::int64_t>(miss.worst)));
      json.Field("y", series.load[miss.worst]);
    });
  });
  return json.Text();
}

web::Fields TimelineFields(const Backtest& backtest, const SeriesResult& series) {
  const TimeGrid grid{StartOf(backtest.test_from, backtest.step), backtest.step, std::ssize(series.load)};
  const std::vector<Spell> misses = Misses(series);
  const auto cells_at = [&](std::size_t i) {
    return std::vector{FormatLoad(series.load[i]), FormatLoad(series.foreseen[i]->p50),
                       FormatLoad(series.foreseen[i]->p99)};
  };
  return {{"id", fmt::format("series-{}", &series - backtest.series.data())},
          {"labels", web::IfAny(series.labels.empty() ? "" : series.labels.ToString())},
          {"chart", ChartData(series, grid, misses)},
          {"misses", DescribeMisses(series, misses)},
          {"worst", WorstSpells(misses, grid, {"LOAD", "FORECAST", "ITS P99"}, cells_at)}};
}

}  // namespace

std::string RenderBacktestPage(const Backtest& backtest, const Subject& subject) {
  const auto charted = std::span(backtest.series).first(std::min(backtest.series.size(), kMostCharted));
  JsonWriter scores;
  scores.Object([&] { WriteBacktest(backtest, scores); });
  const auto term = [](const ModelResult& result) { return Term(NameOf(result.model), MeaningOf(result.model)); };
  return RenderReport(
      {"backtest",
       embedded::kBacktestHtml,
       embedded::kBacktestJs,
       {{"verdict", Judge(backtest, backtest.series).sentence},
        {"caveats", web::ListOf(Caveats(backtest))},
        {"scope", DescribeScope(backtest)},
        {"horizon", FormatDuration(backtest.horizon)},
        {"charted", std::to_string(charted.size())},
        {"left_out", charted.size() < backtest.series.size()},
        {"timelines", web::ListOf(charted, std::bind_front(TimelineFields, std::cref(backtest)))},
        {"scores", scores.Text()},
        {"models", web::Table(ModelTable(backtest))},
        {"legend", std::string(kFiguresLegend)},
        {"terms", web::ListOf(backtest.models, term)},
        {"ahead", web::Table(AheadTable(backtest))},
        {"series", backtest.series.size() > 1 ? web::Table(SeriesTable(backtest)) : web::Value(false)}}},
      subject);
}

}  // namespace foresail
