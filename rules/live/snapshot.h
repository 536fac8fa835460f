#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "engine/status.h"
#include "rules/config/config.h"
#include "rules/live/shard.h"

namespace foresail {

// In the order of ReadError::Kind.
inline constexpr std::array kReadFailureCauses{"unreachable", "unauthorized", "rejected", "broken_reply", "too_large"};

struct ReadCounters {
  std::uint64_t reads = 0;
  double seconds = 0;
  std::array<std::uint64_t, kReadFailureCauses.size()> failures{};
};

struct CheckpointCost {
  std::size_t bytes = 0;
  double seconds = 0;
};

struct RuleCounters {
  ReadCounters source;
  std::uint64_t evaluations = 0;
  std::uint64_t failed_evaluations = 0;
  std::uint64_t missed_evaluations = 0;
  std::optional<double> last_evaluation_seconds;
  std::uint64_t trainings = 0;
  std::optional<double> last_training_seconds;
  std::uint64_t storage_failures = 0;
  std::optional<CheckpointCost> last_checkpoint;
};

// One rule as of its last evaluation. It never changes once published.
struct RuleSnapshot {
  std::shared_ptr<const RuleConfig> config;
  Timestamp evaluated;
  std::vector<SeriesStatus> series;
  State state_without_series = State::kWarming;
  bool is_all_elsewhere = false;      // It has series, but only on other shards.
  std::string problem;                // Why the last evaluation failed or found nothing.
  std::vector<std::string> warnings;  // Why some series are missing, or may be wrong.
  std::string training;               // Where the trained models stand, in a sentence.
  std::optional<Timestamp> trained_until;
  bool settled = false;  // Its history has been read, or an attempt has failed.
  RuleCounters counters;
};

struct ReloadStatus {
  std::string error;  // Of the last attempt.
  Timestamp last_success;
  std::uint64_t failures = 0;
};

// All that Foresail knows, for serving.
struct Snapshot {
  Timestamp now;
  std::vector<std::shared_ptr<const RuleSnapshot>> rules;
  ReloadStatus reload;
  Shard shard;
};

// `rule` as it stands at `now`: without the values that have expired because no evaluation came to renew them.
std::shared_ptr<const RuleSnapshot> WithoutExpired(std::shared_ptr<const RuleSnapshot> rule, Timestamp now);

}  // namespace foresail
