#include "exporter/metrics/health.h"

#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <filesystem>
#include <fstream>

namespace foresail {
namespace {

const Timestamp kProcessStart = WallClock();

void AddRule(const RuleSnapshot& rule, MetricsPage& page) {
  const Labels labels{{"rule", rule.config->name}};
  const EngineSettings& engine = rule.config->engine;
  const RuleCounters& counters = rule.counters;
  page.Add(metric::kHistoryNeeded, labels, Seconds(engine.StepsToForecast() * engine.step));
  page.Add(metric::kInterval, labels, Seconds(rule.config->interval));
  page.Add(metric::kRuleSeries, labels,
           std::count_if(rule.series.begin(), rule.series.end(), [](const auto& one) { return one.load.has_value(); }));
  page.Add(metric::kEvaluations, labels, counters.evaluations);
  page.Add(metric::kEvaluationFailures, labels, counters.failed_evaluations);
  page.Add(metric::kEvaluationsMissed, labels, counters.missed_evaluations);
  page.Add(metric::kEvaluationDuration, labels, counters.last_evaluation_seconds);
  page.Add(metric::kReads, labels, counters.source.reads);
  page.Add(metric::kReadDuration, labels, counters.source.seconds);
  for (std::size_t i = 0; i < kReadFailureCauses.size(); ++i) {
    page.Add(metric::kReadFailures, labels, counters.source.failures[i], {{"cause", kReadFailureCauses[i]}});
  }
  page.Add(metric::kTrainings, labels, counters.trainings);
  page.Add(metric::kTrainingDuration, labels, counters.last_training_seconds);
  page.Add(metric::kStorageFailures, labels, counters.storage_failures);
  if (const auto& checkpoint = counters.last_checkpoint) {
    page.Add(metric::kCheckpointSize, labels, checkpoint->bytes);
    page.Add(metric::kCheckpointDuration, labels, checkpoint->seconds);
  }
  if (rule.trained_until) page.Add(metric::kModelTimestamp, labels, UnixSeconds(*rule.trained_until));
}

void AddProcess(MetricsPage& page) {
  page.Add(metric::kBuild, {{"version", FORESAIL_VERSION}}, 1);
  page.Add(metric::kStartTime, {}, UnixSeconds(kProcessStart));
  page.Add(metric::kCpu, {}, static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
  std::int64_t total_pages = 0;
  std::int64_t resident_pages = 0;
  if (std::ifstream("/proc/self/statm") >> total_pages >> resident_pages) {
    page.Add(metric::kResidentMemory, {}, resident_pages * sysconf(_SC_PAGESIZE));
  }
  std::error_code error;
  const std::filesystem::directory_iterator files("/proc/self/fd", error);
  if (!error) page.Add(metric::kOpenFiles, {}, std::distance(files, {}));
}

}  // namespace

void AddHealth(const Snapshot& snapshot, MetricsPage& page) {
  for (const auto& rule : snapshot.rules) AddRule(*rule, page);
  page.Add(metric::kTotalShards, {{"shard", std::to_string(snapshot.shard.index)}}, snapshot.shard.total);
  page.Add(metric::kReloadSuccessful, {}, snapshot.reload.error.empty());
  page.Add(metric::kReloadTimestamp, {}, UnixSeconds(snapshot.reload.last_success));
  page.Add(metric::kReloadFailures, {}, snapshot.reload.failures);
  AddProcess(page);
}

}  // namespace foresail
