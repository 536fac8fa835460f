#include "cli/source.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "cli/progress.h"
#include "cli/rule_flag.h"
#include "engine/limits.h"
#include "inference/training/train.h"
#include "kubernetes/import/backlog.h"
#include "promql/inspect.h"
#include "remote_read/prometheus_source.h"
#include "rules/live/history_loader.h"
#include "rules/live/load_shapes.h"
#include "series/error.h"
#include "simulation/doubts.h"

namespace foresail {
namespace {

void CheckOneSource(const SourceOptions& options) {
  const std::array given{!options.input.empty(), !options.prometheus_url.empty(), !options.config_file.empty()};
  const bool complete = options.prometheus_url.empty() == options.expr.empty() &&
                        (options.rule.empty() || !options.config_file.empty()) &&
                        ((options.column.empty() && options.date_order.empty()) || !options.input.empty());
  if (std::count(given.begin(), given.end(), true) != 1 || !complete) {
    throw InputError(
        "give one source: --input TRACE.csv [--column NAME], or --prometheus.url URL --expr PROMQL, or "
        "--config.file F --rule NAME");
  }
}

void ApplyFlags(const SourceOptions& options, EngineSettings& settings) {
  settings.step = options.step.value_or(settings.step);
  settings.history = options.history.value_or(settings.history);
  CheckStep(settings.step);
  settings.horizon = options.horizon.value_or(FitHorizon(settings.horizon, settings.step));
  for (const ModelKind kind : kModelKinds) {
    if (NameOf(kind) == options.model) settings.model = kind;
  }
  if (!options.timezone.empty() || !options.holidays.empty()) {
    std::vector<Calendar::Day> holidays = settings.calendar.holidays();
    for (const std::string& day : options.holidays)
      holidays.push_back(WithPlace("--holiday", [&] { return ParseDate(day); }));
    settings.calendar = Calendar(options.timezone.empty() ? settings.calendar.zone() : options.timezone, holidays);
  }
  settings.seed = *options.seed;
  CheckHorizon(settings);
  CheckHistory(settings);
}

// Without --step, samples that are far apart lengthen the step, and with it the horizon and the default history.
EngineSettings SettingsFor(const Trace& trace, SourceOptions options) {
  EngineSettings settings{.horizon = options.default_horizon};
  if (const Duration step = StepThatSuits(trace, settings.step); !options.step && step != settings.step) {
    settings.step = step;
    // A forecast is scored only if it reaches the next sample, which may be more than the longest step away.
    const Duration asked = options.horizon.value_or(std::max(settings.horizon, UsualSpacing(trace)));
    settings.horizon = FitHorizon(asked, step);
    if (asked > Duration::zero() && asked < settings.horizon) options.horizon = settings.horizon;
    settings.history = std::max(settings.history, StepsToTrain(settings.Forecasting()) * step);
    spdlog::info("{}: to suit its samples, the step is {} and the horizon {}; --step sets another", options.input,
                 FormatDuration(step), FormatDuration(settings.horizon));
  }
  ApplyFlags(options, settings);
  return settings;
}

Source FromTrace(const SourceOptions& options) {
  const Trace trace = ReadTrace(
      options.input, {.column = options.column, .timezone = options.timezone, .date_order = options.date_order});
  const EngineSettings settings = SettingsFor(trace, options);
  if (trace.has_other_columns && options.column.empty()) {
    spdlog::warn(
        "{}: the load is taken from the column {} alone; --column NAME picks another, and --column '*' sums all",
        options.input, trace.column);
  }
  for (const std::string& doubt : DoubtsAbout(trace, settings.step)) spdlog::warn("{}: {}", options.input, doubt);
  return {{fmt::format("{}, column {}", options.input, trace.column)}, settings, WithPlace(options.input, [&] {
            return Recording::FromTrace(trace, settings.step);
          })};
}

Config ConfigOfFlags(const SourceOptions& options) {
  WithPlace("--prometheus.url", [&] { CheckUrl(options.prometheus_url); });
  WithPlace("--expr", [&] { CheckExpr(options.expr); });
  RuleConfig rule{.name = "--expr", .expr = options.expr, .engine = {.horizon = options.default_horizon}};
  FitEngineToExpr(rule);
  return {.prometheus = {.url = options.prometheus_url}, .rules = {rule}};
}

// A series that has no load at present takes the settings that held when the history last had any.
void AddEndedSeries(const RuleConfig& rule, Source& source) {
  const auto is_live = [&](const Labels& labels) {
    return std::any_of(source.live.begin(), source.live.end(),
                       [&](const LiveSample& one) { return one.labels == labels; });
  };
  const std::vector<Labels> recorded = source.recording.labels();
  if (std::all_of(recorded.begin(), recorded.end(), is_live)) return;
  const Timestamp then = StartOf(source.recording.end() - 1, rule.engine.step);
  for (LiveSample& sample : RuleReader(rule, *source.server).ReadLive(then, {})) {
    if (!is_live(sample.labels)) source.live.push_back(std::move(sample));
  }
}

void CheckReplayable(const RuleConfig& rule, const Config& config) {
  if (!rule.scale) return;
  const bool follows_replicas = BacklogIn(rule.expr) || rule.expr.find("container_memory_") != std::string::npos;
  if (follows_replicas && rule.engine.policy->kind == PolicyKind::kReactive && !rule.scale->names.workload.empty()) {
    throw InputError(
        fmt::format("rule {} scales on memory or a backlog, whose history would have been another with other "
                    "replicas; replay a rule for the workload's CPU, requests or arrivals",
                    rule.name));
  }
  for (const RuleConfig& other : config.rules) {
    if (other.name == rule.name || !ScaleOneWorkload(rule, other)) continue;
    spdlog::warn("rule {} scales the same workload and is not simulated here; live, the larger count wins", other.name);
  }
}

Subject SubjectOf(const RuleConfig& rule, bool is_named) {
  constexpr std::size_t kLongestInTitle = 60;
  if (is_named) return {"rule " + rule.name, rule.expr};
  const bool is_short = rule.expr.size() <= kLongestInTitle && rule.expr.find('\n') == std::string::npos;
  return is_short ? Subject{rule.expr} : Subject{"your query", rule.expr};
}

Source FromPrometheus(const SourceOptions& options) {
  const Config config = options.config_file.empty() ? ConfigOfFlags(options) : LoadConfig(options.config_file);
  RuleConfig rule = ChooseRule(config, options.config_file, options.rule);
  ApplyFlags(options, rule.engine);
  rule.engine.max_series = std::min(rule.engine.max_series, options.most_series);
  Source source{.subject = SubjectOf(rule, !options.config_file.empty()),
                .settings = rule.engine,
                .rule = rule,
                .server = ConnectToPrometheus(config.prometheus)};

  if (options.to_replay) CheckReplayable(rule, config);

  RuleReader reader(rule, *source.server);
  LoadShapes shapes(rule);
  const auto record = [&](const Labels& labels, StepIndex first, std::span<const StepSample> samples) {
    source.recording.Record(labels, first, samples);
    shapes.Record(labels, first, samples);
    if (options.to_replay)
      source.recording.RecordInstants(labels, StartOf(first, rule.engine.step), rule.engine.step, samples);
  };
  HistoryLoader loader(rule, reader, record,
                       options.to_replay ? StepReader::Counts::kAll : StepReader::Counts::kRecent);
  Progress progress;
  const Timestamp now = WallClock();
  // This measures the lag, and fails a query that is wrong at any time, which would otherwise leave only gaps.
  source.live = reader.ReadLive(now, {});
  for (const std::string& problem : reader.lags()->SlowScrapes()) spdlog::warn("{}", problem);
  while (loader.IsBehind(now)) {
    progress.Show("reading", loader.ShareLoaded(now));
    loader.LoadSlice(now, options.most_series, {});
  }
  if (options.to_replay) AddEndedSeries(rule, source);
  for (const std::string& problem : shapes.Problems()) spdlog::warn("{}", problem);
  return source;
}

}  // namespace

std::vector<Flag> SourceOptions::Flags() {
  std::vector<std::string> models;
  models.reserve(std::size(kModelKinds));
  for (const ModelKind kind : kModelKinds) models.emplace_back(NameOf(kind));
  return {
      {"--input", "TRACE.csv", &input, "Take the history from a CSV file, or a saved range query"},
      {"--column", "NAME", &column, "Its load, or a sum: a,b or 'web-*' (default: the first numeric column)"},
      {"--timezone", "ZONE", &timezone,
       "The zone that the load repeats in, and of a file's times that have none (default: UTC)"},
      {"--holiday", "DATE", &holidays, "A day that is like a weekend, such as 2026-12-25. It may be repeated"},
      {"--date-order",
       "ORDER",
       &date_order,
       "How to read its dates like 01/02/2026",
       false,
       {TraceOptions::kDayFirst, TraceOptions::kMonthFirst}},
      {"--prometheus.url", "URL", &prometheus_url, "Or from a Prometheus"},
      {"--expr", "PROMQL", &expr, "Its total load"},
      {"--config.file", "FILE", &config_file, "Or from a rule, whose settings are then the defaults"},
      {"--rule", "NAME", &rule, "Which rule"},
      {"--step", "DURATION", &step, "The forecast's resolution (default: 1m, or more to suit a file)"},
      {"--history", "DURATION", &history, "How much is read from Prometheus, and kept to learn from (default: 14d)"},
      {"--horizon", "DURATION", &horizon,
       fmt::format("How far ahead to forecast (default: {})", FormatDuration(default_horizon))},
      {"--model", "MODEL", &model, "Default: auto", false, models},
      {"--seed", "N", &seed, "The same input and seed give the same output"}};
}

Source LoadSource(const SourceOptions& options) {
  if (!options.timezone.empty()) WithPlace("--timezone", [&] { CheckZone(options.timezone); });
  CheckOneSource(options);
  Source source = options.input.empty() ? FromPrometheus(options) : FromTrace(options);
  if (source.recording.empty()) {
    throw InputError(fmt::format("{}: there is no valid load in it; check it, and that its values are not negative",
                                 source.subject.name));
  }
  return source;
}

}  // namespace foresail
