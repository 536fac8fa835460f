#include "cli/commands.h"
#include "cli/output_file.h"
#include "cli/progress.h"
#include "cli/replay_options.h"
#include "cli/replay_rule.h"
#include "cli/table.h"
#include "simulation/replay/advice.h"
#include "simulation/report/replay_results.h"

namespace foresail {
namespace {

struct Options : ReplayOptions {
  std::optional<double> price;
  std::string timeline;
  std::string report;
  std::string format = "table";
};

void PrintResults(const Replay& replay, std::optional<double> price) {
  const bool several = replay.series.size() > 1;
  fmt::print("{}\n", DescribeScope(replay));
  for (const SeriesReplay& series : replay.series) {
    fmt::print("\n{}", several ? series.labels.ToString() + "\n" : "");
    PrintTable(OutcomeTable(replay, series.runs, price));
    fmt::print("\n{}\n", fmt::join(Advise(replay, series).sentences, "\n"));
  }
  if (!several) return;
  fmt::print("\nAll {} series\n", replay.series.size());
  PrintTable(OutcomeTable(replay, Totals(replay), price));
  fmt::print("\n{}\n", fmt::join(AdviseOnAll(replay).sentences, "\n"));
}

int ReplayHistory(const Options& options) {
  const SourceOptions& from = options.source;
  CheckRange("--price", options.price, 0, 1e12);
  CheckOutputPath("--timeline", options.timeline, {from.input, from.config_file, options.hpa, options.report});
  CheckOutputPath("--report", options.report, {from.input, from.config_file, options.hpa});
  const ReplayInput input = LoadReplayInput(options);

  Progress progress;
  const Replay replay = RunReplay(input.source.recording, input.settings, std::bind_front(&Progress::Show, &progress));

  if (!options.timeline.empty()) WriteOutput(options.timeline, RenderTimelineCsv(replay));
  if (!options.report.empty())
    WriteOutput(options.report,
                RenderReplayPage(replay, options.price, input.source.subject, RuleToCopy(options, input)));
  if (options.format == "json") {
    fmt::print("{}\n", RenderReplayJson(replay, options.price));
  } else {
    fmt::print("Replay of {}\n", input.source.subject.name);
    PrintResults(replay, options.price);
  }
  return 0;
}

}  // namespace

Command ReplayCommand() {
  const auto options = std::make_shared<Options>();
  std::vector<Flag> flags = options->Flags();
  flags.insert(flags.end(), {{"--price", "MONEY", &options->price, "What a replica costs for an hour"},
                             {"--timeline", "OUT.csv", &options->timeline, "Write each policy's replicas every 15s"},
                             {"--report", "OUT.html", &options->report, "Write a page with charts"},
                             FormatFlag(&options->format)});
  return {.name = "replay",
          .summary = "Simulate what Foresail and the HPA would have done over a history",
          .example = "foresail replay --input requests.csv --service-time 200ms --slo 1s --report replay.html",
          .flags = flags,
          .run = [options] { return ReplayHistory(*options); }};
}

}  // namespace foresail
