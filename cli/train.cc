#include <spdlog/spdlog.h>

#include "cli/commands.h"
#include "cli/output_file.h"
#include "cli/source.h"
#include "cli/table.h"
#include "inference/training/model_file.h"
#include "io/json.h"
#include "series/error.h"

namespace foresail {
namespace {

struct TrainOptions {
  SourceOptions source;
  std::string output;
  std::string format = "table";
};

void PrintSummary(const TrainOptions& options, const Source& source, const TrainingJob& job, const Trained& trained) {
  const EngineSettings& settings = source.settings;
  const std::size_t weights = trained.mlp.size() + trained.transformer.size() + trained.ridge.size();
  if (options.format == "table") {
    return PrintTable(
        {{"MODEL", "STEP", "HORIZON", "SERIES", "HISTORY", "UNTIL", "WEIGHTS", "FILE"},
         {std::string(NameOf(settings.model)), FormatDuration(settings.step), FormatDuration(settings.horizon),
          std::to_string(job.series.size()), FormatDuration(trained.steps * settings.step), FormatTime(trained.until),
          std::to_string(weights), options.output}});
  }
  JsonWriter json;
  json.Object([&] {
    json.Field("model", NameOf(settings.model));
    json.Field("step_seconds", Seconds(settings.step));
    json.Field("horizon_seconds", Seconds(settings.horizon));
    json.Field("series", job.series.size());
    json.Field("history_seconds", Seconds(trained.steps * settings.step));
    json.Field("until", trained.until);
    json.Field("weights", weights);
    json.Field("file", options.output);
  });
  fmt::print("{}\n", json.Text());
}

int Run(const TrainOptions& options) {
  if (options.output.empty()) throw InputError("--output is empty; name the file to write");
  CheckOutputPath("--output", options.output, {options.source.input, options.source.config_file});
  const Source source = LoadSource(options.source);
  const EngineSettings& settings = source.settings;
  if (!NeedsTraining(settings.model)) {
    throw InputError(fmt::format("the model {} needs no training; use auto, mlp, wtt, itransformer or linear",
                                 NameOf(settings.model)));
  }
  Engine engine(settings);
  source.recording.Play(source.recording.begin(), source.recording.end(), engine);
  const std::optional<TrainingJob> job = engine.TakeTrainingJob();
  if (!job) {
    throw InputError(fmt::format("{}: training needs a series with {} of samples; give more history, or shorten --step",
                                 source.subject.name,
                                 FormatDuration(StepsToTrain(settings.Forecasting()) * settings.step)));
  }
  spdlog::info("training on {} series of {}", job->series.size(), source.subject.name);
  const Trained trained = *Train(*job);
  if (const auto why = WhyNotFineTuned(trained); !why.empty()) spdlog::warn("{}", why);
  WriteOutput(options.output, EncodeModelFile({trained}));
  PrintSummary(options, source, *job, trained);
  return 0;
}

}  // namespace

Command TrainCommand() {
  const auto options = std::make_shared<TrainOptions>();
  std::vector<Flag> flags = options->source.Flags();
  flags.insert(flags.end(),
               {{"--output", "MODEL", &options->output, "The file to write, for a rule's model_file", true},
                FormatFlag(&options->format)});
  return {.name = "train",
          .summary = "Train a model ahead of time, for serve to start from",
          .example = "foresail train --input requests.csv --output requests.model",
          .flags = flags,
          .run = [options] { return Run(*options); }};
}

}  // namespace foresail
