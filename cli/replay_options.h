#pragma once

#include "cli/slo_flags.h"
#include "cli/source.h"
#include "simulation/replay/replay.h"

namespace foresail {

// The flags that say what `replay` simulates. With a rule as the source, each overrides the rule's setting.
struct ReplayOptions {
  SourceOptions source;
  SloFlags slo;
  std::optional<double> target;
  std::optional<double> capacity;
  std::string objective;
  std::optional<Duration> startup;
  std::optional<Duration> delay;
  std::optional<int> min;
  std::optional<int> max;
  std::string bound;
  std::optional<Duration> hold;
  std::optional<double> headroom;
  std::optional<Duration> metrics_delay = kTick;
  std::optional<int> cpu_backstop;
  std::string hpa;
  std::string hpa_name;
  std::optional<Timestamp> test_from;

  std::vector<Flag> Flags();
};

struct ReplayInput {
  Source source;
  ReplaySettings settings;
};

// Refuses bad flags before it reads any history. Throws InputError or ReadError.
ReplayInput LoadReplayInput(const ReplayOptions& options);

}  // namespace foresail
