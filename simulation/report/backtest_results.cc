#include "simulation/report/backtest_results.h"

#include <fmt/format.h>

#include "simulation/verdict.h"

namespace foresail {
namespace {

constexpr std::size_t kMostStepsInTable = 15;

std::string Figure(fmt::format_string<double&> format, double value) {
  return std::isfinite(value) ? fmt::format(format, value) : "-";
}

TextTable Heading(std::vector<std::string> row) {
  row.insert(row.end(), {"ERROR", "PINBALL", "P90 HELD", "P99 HELD", "MEAN ERROR"});
  return {row};
}

std::vector<std::string> Row(std::vector<std::string> row, const Score& score) {
  row.insert(row.end(), {Figure("{:.3f}", score.RelativeError()), Figure("{:.3f}", score.RelativePinball()),
                         Figure("{:.1f}%", 100 * score.P90Coverage()), Figure("{:.1f}%", 100 * score.P99Coverage()),
                         Figure("{:.4g}", score.MeanError())});
  return row;
}

void WriteScore(const Score& score, JsonWriter& json) {
  json.Field("error", score.RelativeError());
  json.Field("pinball", score.RelativePinball());
  json.Field("p90_coverage", score.P90Coverage());
  json.Field("p99_coverage", score.P99Coverage());
  json.Field("mean_absolute_error", score.MeanError());
  json.Field("scored", score.count());
}

}  // namespace

std::string DescribeScope(const Backtest& backtest) {
  return fmt::format(
      "Forecasts of {} series, up to {} ahead in steps of {}, scored from {} to {}. The history before that is for "
      "learning; --test-from moves the start.",
      backtest.series.size(), FormatDuration(backtest.horizon), FormatDuration(backtest.step),
      FormatTime(StartOf(backtest.test_from, backtest.step)), FormatTime(StartOf(backtest.end, backtest.step)));
}

TextTable ModelTable(const Backtest& backtest) {
  TextTable table = Heading({"MODEL"});
  for (const ModelResult& model : backtest.models)
    table.push_back(Row({std::string(NameOf(model.model))}, model.total));
  const Errors errors = MeanErrors(backtest.series);
  table.push_back({"smoothing", Figure("{:.3f}", errors.smoothing / errors.naive), "-", "-", "-",
                   Figure("{:.4g}", errors.smoothing)});
  return table;
}

TextTable AheadTable(const Backtest& backtest) {
  TextTable table = Heading({"MODEL", "AHEAD"});
  for (const ModelResult& model : backtest.models) {
    const std::size_t steps = model.by_ahead.size();
    const std::size_t rows = std::min(steps, kMostStepsInTable);
    for (std::size_t row = 0; row < rows; ++row) {
      const std::size_t ahead = rows == steps ? row : row * (steps - 1) / (rows - 1);
      table.push_back(
          Row({std::string(NameOf(model.model)), FormatDuration((ahead + 1) * backtest.step)}, model.by_ahead[ahead]));
    }
  }
  return table;
}

TextTable SeriesTable(const Backtest& backtest) {
  TextTable table = Heading({"SERIES", "VERDICT"});
  for (const SeriesResult& series : backtest.series) {
    table.push_back(Row({series.labels.ToString(), std::string(Judge(backtest, {&series, 1}).word)}, series.score));
  }
  return table;
}

void WriteBacktest(const Backtest& backtest, JsonWriter& json) {
  const Verdict verdict = Judge(backtest, backtest.series);
  json.Field("verdict", verdict.word);
  json.Field("summary", verdict.sentence);
  json.Key("caveats").Array(Caveats(backtest));
  json.Field("step_seconds", Seconds(backtest.step));
  json.Field("horizon_seconds", Seconds(backtest.horizon));
  json.Field("test_from", StartOf(backtest.test_from, backtest.step));
  json.Field("test_to", StartOf(backtest.end, backtest.step));
  json.Field("trainings", backtest.trainings);
  json.Key("models").Objects(backtest.models, [&](const ModelResult& model) {
    json.Field("model", NameOf(model.model));
    WriteScore(model.total, json);
    Duration ahead{};
    json.Key("ahead").Objects(model.by_ahead, [&](const Score& score) {
      json.Field("seconds", Seconds(ahead += backtest.step));
      WriteScore(score, json);
    });
  });
  const Errors errors = MeanErrors(backtest.series);
  json.Key("smoothing").Object([&] {
    json.Field("error", errors.smoothing / errors.naive);
    json.Field("mean_absolute_error", errors.smoothing);
  });
  json.Key("series").Objects(backtest.series, [&](const SeriesResult& series) {
    json.Field("labels", series.labels);
    json.Field("verdict", Judge(backtest, {&series, 1}).word);
    WriteScore(series.score, json);
  });
}

}  // namespace foresail
