#include "simulation/backtest.h"

#include "cli/commands.h"
#include "cli/output_file.h"
#include "cli/progress.h"
#include "cli/source.h"
#include "cli/table.h"
#include "simulation/report/backtest_page.h"
#include "simulation/report/backtest_results.h"
#include "simulation/verdict.h"

namespace foresail {
namespace {

struct BacktestOptions {
  SourceOptions source{.default_horizon = std::chrono::minutes(10)};
  std::optional<Timestamp> test_from;
  std::string forecasts;
  std::string report;
  std::string format = "table";
};

// With several series, a last column says whose each row is.
class ForecastsCsv {
 public:
  ForecastsCsv(Duration step, bool several_series)
      : step_(step),
        several_series_(several_series),
        text_(several_series ? "origin,timestamp,p50,p90,p99,series\n" : "origin,timestamp,p50,p90,p99\n") {}

  void Add(const Labels& labels, StepIndex origin, std::span<const Band> bands) {
    const std::string last_column = several_series_ ? SeriesCell(labels) : "";
    StepIndex step = origin;
    for (const Band& band : bands) {
      fmt::format_to(std::back_inserter(text_), "{},{},{},{},{}{}\n", UnixSeconds(StartOf(origin, step_)),
                     UnixSeconds(StartOf(++step, step_)), band.p50, band.p90, band.p99, last_column);
    }
  }

  const std::string& text() const { return text_; }

 private:
  Duration step_;
  bool several_series_;
  std::string text_;
};

void PrintResults(const Backtest& backtest) {
  fmt::print("{}\n{}\n\n", DescribeScope(backtest), kFiguresLegend);
  PrintTable(AheadTable(backtest));
  if (backtest.series.size() > 1) {
    fmt::print("\n");
    PrintTable(SeriesTable(backtest));
  }
  fmt::print("\n");
  PrintTable(ModelTable(backtest));
  fmt::print("\n{}\n", Judge(backtest, backtest.series).sentence);
  for (const std::string& caveat : Caveats(backtest)) fmt::print("{}\n", caveat);
}

int Run(const BacktestOptions& options) {
  CheckOutputPath("--forecasts", options.forecasts, {options.source.input, options.source.config_file, options.report});
  CheckOutputPath("--report", options.report, {options.source.input, options.source.config_file});
  const Source source = LoadSource(options.source);

  Progress progress;
  ForecastsCsv forecasts(source.settings.step, source.recording.labels().size() > 1);
  BacktestHooks hooks{.on_progress = [&](double share_done) { progress.Show("backtest", share_done); }};
  if (!options.forecasts.empty()) hooks.on_forecast = std::bind_front(&ForecastsCsv::Add, &forecasts);
  const Backtest backtest = RunBacktest(source.recording, source.settings, options.test_from, hooks);

  if (!options.forecasts.empty()) WriteOutput(options.forecasts, forecasts.text());
  if (!options.report.empty()) WriteOutput(options.report, RenderBacktestPage(backtest, source.subject));
  if (options.format == "json") {
    JsonWriter json;
    json.Object([&] { WriteBacktest(backtest, json); });
    fmt::print("{}\n", json.Text());
  } else {
    fmt::print("Backtest of {}\n", source.subject.name);
    PrintResults(backtest);
  }
  return 0;
}

}  // namespace

Command BacktestCommand() {
  const auto options = std::make_shared<BacktestOptions>();
  std::vector<Flag> flags = options->source.Flags();
  flags.insert(flags.end(), {{"--test-from", "TIME", &options->test_from,
                              "Score from here on, in Unix seconds or RFC 3339 (default: the last fifth)"},
                             {"--forecasts", "OUT.csv", &options->forecasts, "Write every forecast"},
                             {"--report", "OUT.html", &options->report, "Write a page with charts"},
                             FormatFlag(&options->format)});
  return {.name = "backtest",
          .summary = "Measure how well a history could have been forecast",
          .example = "foresail backtest --input requests.csv --report backtest.html",
          .flags = flags,
          .run = [options] { return Run(*options); }};
}

}  // namespace foresail
