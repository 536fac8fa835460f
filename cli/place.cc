#include "cli/commands.h"
#include "cli/group_flag.h"
#include "cli/place/report.h"
#include "cli/place/survey_once.h"
#include "placement/shares.h"
#include "remote_read/source.h"

namespace foresail {
namespace {

struct PlaceOptions {
  std::string input;
  std::string config_file;
  std::string group;
  std::optional<int> seed = 1;
  std::string format = "table";
};

// For a problem that has nothing to read.
class NoSource final : public SeriesSource {
 public:
  std::vector<GridSeries> Read(const Query& /*query*/, const std::stop_token& /*stop*/) override { return {}; }
};

Survey ReadProblem(const PlaceOptions& options) {
  if (options.input.empty() == options.config_file.empty() || (!options.input.empty() && !options.group.empty())) {
    throw InputError("give either --input PROBLEM.yml, or --config.file with or without --group");
  }
  if (options.config_file.empty()) {
    NoSource source;
    return TakeSurvey(LoadProblem(options.input), source, {}, {});
  }
  const Config config = LoadConfig(options.config_file);
  return SurveyOnce(config, ChoosePlacement(config, options.config_file, options.group), Loads::kForecast);
}

int Place(const PlaceOptions& options) {
  const Survey survey = ReadProblem(options);
  const std::string file = options.input + options.config_file;
  for (const std::string& problem : survey.problems) {
    fmt::print(stderr, "{}: {}: {}\n", survey.can_plan ? "warning" : "foresail", file, problem);
  }
  if (!survey.can_plan) return survey.source_failed ? kExitFailure : kExitBadInput;

  const placement::Problem& problem = survey.problem;
  const placement::Solution solution = problem.has_load ? placement::Solution{PlaceShares(problem, *options.seed)}
                                                        : ChooseInstances(problem, *options.seed);
  const Appraisal appraisal = Appraise(problem, solution.plan);
  options.format == "json" ? PrintPlacementAsJson(solution, appraisal) : PrintPlacementAsTable(solution, appraisal);
  if (appraisal.shortages.empty()) return 0;
  throw InputError(fmt::format("{}: {} feasible plan; add what is short, or ask for less:\n  {}", file,
                               solution.exact ? "there is no" : "the search found no",
                               fmt::join(appraisal.shortages, "\n  ")));
}

}  // namespace

Command PlaceCommand() {
  const auto options = std::make_shared<PlaceOptions>();
  return {.name = "place",
          .summary = "Choose the instances that should serve each class of request",
          .example = "foresail place --input deploy/examples/placement/shop.yml",
          .flags = {{"--input", "PROBLEM.yml", &options->input, "Machines, instances and request chains, in numbers"},
                    {"--config.file", "FILE", &options->config_file,
                     "Or a rule file's placement, with PromQL and forecasts"},
                    GroupFlag(&options->group),
                    {"--seed", "N", &options->seed, "For the search"},
                    FormatFlag(&options->format)},
          .run = [options] { return Place(*options); }};
}

}  // namespace foresail
