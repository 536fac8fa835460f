#include "simulation/report/replay_results.h"

#include <fmt/format.h>

#include "io/json.h"
#include "scaling/queueing/notation.h"
#include "simulation/replay/advice.h"

namespace foresail {
namespace {

double MeanReplicas(const Replay& replay, const Outcome& outcome) {
  const Duration length = std::ssize(replay.series.front().course.load) * kTick;
  return outcome.replica_hours * 3600 / Seconds(length);
}

void WriteRuns(const Replay& replay, const std::vector<Run>& runs, std::optional<double> price, JsonWriter& json) {
  json.Key("policies").Objects(runs, [&](const Run& run) {
    json.Field("policy", run.name);
    json.Field("replica_hours", run.outcome.replica_hours);
    json.Field("mean_replicas", MeanReplicas(replay, run.outcome));
    json.Field("late_ratio", run.outcome.LateShare());
    json.Field("under_provisioned_seconds", Seconds(run.outcome.under_provisioned));
    json.Field("scaling_events", run.outcome.scaling_events);
    if (price) json.Field("cost", *price * run.outcome.replica_hours);
  });
}

void WriteHpa(const std::optional<TriedHpa>& hpa, const Course& course, JsonWriter& json) {
  if (!hpa) return json.Value(std::nullopt);
  const HpaSettings& settings = hpa->settings;
  json.Object([&] {
    json.Field("settings", Describe(settings, course));
    json.Field("metric", settings.percent == 0 ? "none" : (settings.on_cpu ? "cpu" : "load"));
    json.Field("target_percent", settings.percent);
    json.Field("scale_down_window_seconds", Seconds(settings.window));
    json.Field("min_replicas", settings.min);
    json.Field("replica_hours", hpa->outcome.replica_hours);
    json.Field("late_ratio", hpa->outcome.LateShare());
  });
}

}  // namespace

std::string DescribeScope(const Replay& replay) {
  const std::optional<Slo>& slo = replay.series.front().course.model.slo;
  const std::string late = slo ? fmt::format("Load is late while the {} is over {}.", NameOfLatency(slo->percentile),
                                             FormatLatency(slo->latency))
                           : replay.policy.target_is_capacity
                               ? "Whenever the load exceeds what the ready pods can carry, all of it counts as late."
                               : "Load beyond the capacity of the ready pods is late.";
  const auto startup_of = [](const SeriesReplay& series) { return series.course.model.startup; };
  const auto [quickest, slowest] = std::ranges::minmax_element(replay.series, {}, startup_of);
  std::string startup = FormatDuration(startup_of(*quickest));
  if (startup_of(*slowest) > startup_of(*quickest)) startup += " to " + FormatDuration(startup_of(*slowest));
  return fmt::format(
      "Simulated from {} to {}, with pods that take {} to start. The history before that is for learning; --test-from "
      "moves the start. {}",
      FormatTime(replay.start), FormatTime(replay.end), startup, late);
}

TextTable OutcomeTable(const Replay& replay, const std::vector<Run>& runs, std::optional<double> price) {
  TextTable table{{"POLICY", "REPLICA-HOURS", "MEAN REPLICAS", "LATE", "UNDER-PROVISIONED", "SCALING EVENTS"}};
  if (price) table.front().emplace_back("COST");
  for (const Run& run : runs) {
    const Outcome& outcome = run.outcome;
    table.push_back({run.name, fmt::format("{:.1f}", outcome.replica_hours),
                     fmt::format("{:.1f}", MeanReplicas(replay, outcome)), FormatShare(outcome.LateShare()),
                     FormatDuration(outcome.under_provisioned), std::to_string(outcome.scaling_events)});
    if (price) table.back().push_back(fmt::format("{:.2f}", *price * outcome.replica_hours));
  }
  return table;
}

std::string RenderReplayJson(const Replay& replay, std::optional<double> price) {
  JsonWriter json;
  json.Object([&] {
    json.Field("test_from", replay.start);
    json.Field("test_to", replay.end);
    json.Field("objective", replay.policy.objective);
    const Advice overall = AdviseOnAll(replay);
    json.Field("verdict", overall.word);
    json.Field("summary", overall.Summary());
    WriteRuns(replay, Totals(replay), price, json);
    json.Key("series").Objects(replay.series, [&](const SeriesReplay& series) {
      const Advice advice = Advise(replay, series);
      json.Field("labels", series.labels);
      json.Field("verdict", advice.word);
      json.Field("summary", advice.Summary());
      WriteRuns(replay, series.runs, price, json);
      WriteHpa(series.best_hpa, series.course, json.Key("best_hpa"));
      WriteHpa(series.objective_hpa, series.course, json.Key("objective_hpa"));
    });
  });
  return json.Text();
}

std::string RenderTimelineCsv(const Replay& replay) {
  const bool several = replay.series.size() > 1;
  std::string text =
      several ? "timestamp,policy,load,replicas,ready,series\n" : "timestamp,policy,load,replicas,ready\n";
  for (const SeriesReplay& series : replay.series) {
    const std::string last_cell = several ? SeriesCell(series.labels) : "";
    for (std::int64_t tick = 0; tick < std::ssize(series.course.load); ++tick) {
      for (const Run& run : series.runs) {
        fmt::format_to(std::back_inserter(text), "{},{},{},{},{}{}\n", UnixSeconds(replay.start + tick * kTick),
                       run.name, series.course.load[tick], run.replicas[tick], run.ready[tick], last_cell);
      }
    }
  }
  return text;
}

}  // namespace foresail
