#include <fmt/format.h>

#include <algorithm>

#include "cli/check/finding.h"
#include "cli/commands.h"
#include "cli/place/survey_once.h"
#include "cli/table.h"
#include "io/json.h"
#include "remote_read/prometheus_source.h"
#include "series/error.h"

namespace foresail {
namespace {

constexpr std::size_t kMostProblemsPrinted = 20;

struct CheckOptions {
  std::string config_file;
  std::string prometheus_url;
  bool live = false;
  std::string format = "table";
};

struct PlacementFinding {
  std::string group;
  std::vector<std::string> problems;
  bool source_failed = false;
};

int ExitCodeOf(const auto& finding) {
  if (finding.problems.empty()) return 0;
  return finding.source_failed ? kExitFailure : kExitBadInput;
}

PlacementFinding CheckPlacement(const Config& config, const PlacementConfig& placement, bool live) {
  if (!live && !placement.live_figures.empty()) return {placement.group};
  Survey survey = SurveyOnce(config, placement, Loads::kLive);
  return {placement.group, std::move(survey.problems), survey.source_failed};
}

std::string_view PolicyOf(const RuleConfig& rule) {
  return rule.engine.policy ? NameOf(rule.engine.policy->kind) : "none";
}

void PrintAsJson(const std::vector<Finding>& findings, const std::vector<PlacementFinding>& placements) {
  JsonWriter json;
  json.Object([&] {
    json.Key("rules").Objects(findings, [&](const Finding& finding) {
      json.Field("name", finding.rule->name);
      json.Field("group", finding.rule->group);
      json.Field("model", NameOf(finding.rule->engine.model));
      json.Field("policy", PolicyOf(*finding.rule));
      json.Field("series", finding.series);
      json.Key("problems").Array(finding.problems);
      json.Key("notes").Array(finding.notes);
    });
    if (placements.empty()) return;
    json.Key("placements").Objects(placements, [&](const PlacementFinding& finding) {
      json.Field("group", finding.group);
      json.Key("problems").Array(finding.problems);
    });
  });
  fmt::print("{}\n", json.Text());
}

void PrintProblems(const std::string& whose, const std::vector<std::string>& problems) {
  const std::size_t printed = std::min(problems.size(), kMostProblemsPrinted);
  for (std::size_t i = 0; i < printed; ++i) fmt::print("{}: {}\n", whose, problems[i]);
  if (printed < problems.size())
    fmt::print("{}: and {} more; --format json lists all\n", whose, problems.size() - printed);
}

void PrintAsTable(const std::vector<Finding>& findings, const std::vector<PlacementFinding>& placements) {
  std::vector<std::vector<std::string>> rows{
      {"RULE", "GROUP", "MODEL", "STEP", "HORIZON", "POLICY", "SERIES", "RESULT"}};
  for (const Finding& finding : findings) {
    const RuleConfig& rule = *finding.rule;
    rows.push_back({rule.name, rule.group, std::string(NameOf(rule.engine.model)), FormatDuration(rule.engine.step),
                    FormatDuration(rule.engine.horizon), std::string(PolicyOf(rule)),
                    finding.series ? std::to_string(*finding.series) : "-",
                    finding.problems.empty() ? "ok" : "FAILED"});
  }
  if (!findings.empty()) PrintTable(rows);
  for (const Finding& finding : findings) {
    PrintProblems("rule " + finding.rule->name, finding.problems);
    PrintProblems("note on rule " + finding.rule->name, finding.notes);
  }
  for (const auto& [group, problems, source_failed] : placements) {
    PrintProblems("placement " + group, problems.empty() ? std::vector<std::string>{"ok"} : problems);
  }
}

Config LoadToCheck(const CheckOptions& options) {
  Config config = LoadConfigOrGroups(options.config_file);
  if (config.prometheus.url.empty()) {
    if (options.live && options.prometheus_url.empty()) {
      throw InputError(fmt::format("{}: the file has no prometheus, which --live needs; add --prometheus.url URL",
                                   options.config_file));
    }
    fmt::print(stderr, "{} has only groups: to serve them, list it under `rule_files` in a file with `prometheus`.\n",
               options.config_file);
    config.prometheus.url = "http://127.0.0.1:9090";  // Never asked, but checking a placement needs a client.
  }
  if (!options.prometheus_url.empty()) {
    WithPlace("--prometheus.url", [&] { CheckUrl(options.prometheus_url); });
    config.prometheus.url = options.prometheus_url;
  }
  return config;
}

int Check(const CheckOptions& options) {
  const Config config = LoadToCheck(options);
  const auto source = ConnectToPrometheus(config.prometheus);
  std::vector<Finding> findings;
  int code = 0;
  for (const RuleConfig& rule : config.rules) {
    code = std::max(code, ExitCodeOf(findings.emplace_back(CheckRule(rule, options.live ? source.get() : nullptr))));
  }
  std::vector<PlacementFinding> placements;
  for (const auto& placement : config.placements) {
    code = std::max(code, ExitCodeOf(placements.emplace_back(CheckPlacement(config, *placement, options.live))));
  }
  if (!options.live) fmt::print(stderr, "Only Prometheus can check PromQL in full: add --live to run each query.\n");
  options.format == "json" ? PrintAsJson(findings, placements) : PrintAsTable(findings, placements);
  return code;
}

}  // namespace

Command CheckCommand() {
  const auto options = std::make_shared<CheckOptions>();
  return {
      .name = "check",
      .summary = "Check a rule file, and with --live its queries too",
      .example = "foresail check --config.file foresail.yml --live",
      .flags = {ConfigFlag(&options->config_file),
                {"--live", "", &options->live, "Also run every query, and check that each setting matches each series"},
                {"--prometheus.url", "URL", &options->prometheus_url,
                 "The server for --live, if not as in the file, or for a file of groups alone"},
                FormatFlag(&options->format)},
      .run = [options] { return Check(*options); }};
}

}  // namespace foresail
