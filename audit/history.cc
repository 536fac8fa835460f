#include "audit/history.h"

#include "kubernetes/import/rules.h"
#include "rules/live/history_loader.h"
#include "series/error.h"
#include "series/quantile.h"

namespace foresail::audit {
namespace {

using namespace std::chrono_literals;

// A CPU load has no value while a rollout leaves no settled pod.
LiveSample LastSample(const RuleConfig& rule, RuleReader& reader, SeriesSource& source, Timestamp end) {
  std::vector<LiveSample> samples = reader.ReadLive(end, {});
  if (samples.empty()) samples = RuleReader(rule, source).ReadLive(end - 15min, {});
  if (samples.empty()) throw InputError("Prometheus has no recent load of it; check that it scrapes cAdvisor");
  if (!samples.front().workload) throw InputError(samples.front().problem);
  return std::move(samples.front());
}

}  // namespace

std::vector<RuleConfig> Parsed(const Yaml::List& rules) {
  const Yaml file = Yaml::Map{{"groups", Yaml::List{Yaml::Map{{"name", "audit"}, {"rules", rules}}}}};
  return ParseGroups("its rule", file.ToString());
}

WorkloadHistory ReadHistory(const ScaleTarget& target, const ProposedRule& rule, SeriesSource& source,
                            const Presence& presence) {
  Yaml::Map named = rule.keys;
  std::set<std::string> taken;
  named.emplace_back("name", NewName(target, rule.metric, taken));
  WorkloadHistory history{.rule = Parsed({named}).front()};
  RuleReader reader(history.rule, source);
  LiveSample sample = LastSample(history.rule, reader, source, presence.last);
  history.labels = std::move(sample.labels);
  history.workload = *sample.workload;
  history.workload.readings = {};

  const Duration step = history.rule.engine.step;
  const auto record = [&](const Labels& labels, StepIndex first, std::span<const StepSample> samples) {
    history.recording.Record(labels, first, samples);
    history.recording.RecordInstants(labels, StartOf(first, step), step, samples);
  };
  HistoryLoader loader(history.rule, reader, record, StepReader::Counts::kAll);
  loader.Seek({.next = StepAt(presence.first - 30min, step)});
  while (loader.IsBehind(presence.last)) loader.LoadSlice(presence.last, 1, {});
  if (history.recording.empty()) throw InputError("Prometheus has no history of its load");
  return history;
}

ReplayedLoad WorkloadHistory::Recent() const {
  return RecentLoad(&rule, rule.engine.step, recording.begin(), recording.end(),
                    [&](StepIndex step) { return recording.Load(labels, step); });
}

double WorkloadHistory::MeanLoadSince(Timestamp time) const {
  std::vector<double> loads;
  for (StepIndex i = StepAt(time, rule.engine.step); i < recording.end(); ++i)
    loads.push_back(recording.Load(labels, i));
  return MeanOfValid(loads, IsLoad);
}

double WorkloadHistory::HighestUsualLoad() const {
  std::vector<double> loads{0};
  for (StepIndex i = recording.begin(); i < recording.end(); ++i) {
    const Recording::Step step = recording.At(labels, i);
    if (!step.pinned && IsLoad(step.load / step.ready)) loads.push_back(step.load / step.ready);
  }
  return Quantile(loads, 0.99);
}

std::optional<CapacityFinding> WorkloadHistory::CapacityBy(Timestamp time) const {
  Engine engine(rule.engine);
  StepIndex played = recording.begin();
  for (const StepIndex end : {std::max(played + 1, StepAt(time, rule.engine.step)), recording.end()}) {
    recording.Play(std::exchange(played, end), end, engine);
    if (auto finding = engine.series().at(labels).learner.Finding(rule.engine)) return finding;
  }
  return std::nullopt;
}

Score ScoreOf(const Run& run) {
  const Duration length = std::ssize(run.replicas) * kTick;
  return {run.outcome.replica_hours * 3600 / Seconds(length), run.outcome.LateShare(),
          std::ranges::count(run.is_late, true) * kTick};
}

}  // namespace foresail::audit
