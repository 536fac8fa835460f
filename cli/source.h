#pragma once

#include "cli/command_line.h"
#include "remote_read/source.h"
#include "rules/config/config.h"
#include "simulation/recording.h"
#include "simulation/report/output.h"

namespace foresail {

// The flags that say where a history comes from and how to forecast it.
struct SourceOptions {
  std::string input;
  std::string column;
  std::string timezone;
  std::vector<std::string> holidays;
  std::string date_order;
  std::string prometheus_url;
  std::string expr;
  std::string config_file;
  std::string rule;
  std::optional<Duration> step;
  std::optional<Duration> history;
  std::optional<Duration> horizon;
  std::string model;
  std::optional<int> seed = 1;
  Duration default_horizon = EngineSettings{}.horizon;  // A rule's own comes first.
  std::size_t most_series = Recording::kMostSeries;
  bool to_replay = false;  // Also read the load within each step, and the rule's workloads.

  std::vector<Flag> Flags();
};

struct Source {
  Subject subject;
  EngineSettings settings;
  Recording recording;  // Not empty.
  std::vector<LiveSample> live;
  std::optional<RuleConfig> rule;  // Neither this nor the next is set for a file.
  std::shared_ptr<SeriesSource> server;
};

// Throws InputError or ReadError.
Source LoadSource(const SourceOptions& options);

}  // namespace foresail
