#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/settings.h"
#include "remote_read/client_config.h"

namespace foresail {

// A constant, or PromQL that is joined to the load.
using Setting = std::variant<double, std::string>;

// The service time is learnt from the latency that this query gives.
struct MeasuredLatency {
  std::string expr;

  bool operator==(const MeasuredLatency&) const = default;
};

struct SloSettings {
  Slo goal;  // Its service time is the next, for each series.
  std::variant<Setting, MeasuredLatency> service_time;
  std::optional<std::string> ready;  // These four are PromQL, for the twin's Readings.
  std::optional<std::string> busy;
  std::optional<std::string> queue_length;
  std::optional<std::string> observed_latency;

  bool operator==(const SloSettings&) const = default;
};

// What a rule for one workload scales, and what scaled it before. Any may be empty.
struct KubernetesNames {
  std::string workload;  // [KIND/]NAMESPACE/NAME.
  std::string hpa;
  std::string scaled_object;

  bool operator==(const KubernetesNames&) const = default;
};

// Where each workload's figures come from.
struct WorkloadSettings {
  std::optional<Setting> target;  // This, the next or both, unless there is an slo or the capacity is learnt.
  std::optional<Setting> capacity;
  std::optional<SloSettings> slo;
  std::optional<Setting> min;
  std::optional<Setting> max;
  std::optional<Setting> current;
  std::optional<Setting> healthy;
  std::optional<Setting> ceiling;
  std::optional<std::string> ready;  // PromQL, as are the next two.
  std::optional<std::string> goal;
  std::optional<std::string> startup;  // In seconds.
  bool measures_startup = false;
  std::vector<std::string> match_on;  // Empty: all the labels of the load.
  KubernetesNames names;
  std::optional<int> cpu_backstop;  // A percentage, or 0 for none.

  // What the load is divided by, unless that is learnt or follows from an slo.
  const std::optional<Setting>& Divisor() const { return target ? target : capacity; }

  // The query for StepSample::signal.
  std::optional<std::string> Signal() const {
    const auto* latency = slo ? std::get_if<MeasuredLatency>(&slo->service_time) : nullptr;
    return latency ? latency->expr : goal;
  }

  const std::optional<std::string>& Ready() const { return slo && slo->ready ? slo->ready : ready; }

  bool operator==(const WorkloadSettings&) const = default;
};

struct Input {
  std::string name;
  std::string expr;

  bool operator==(const Input&) const = default;
};

struct RuleConfig {
  std::string name;
  std::string group;
  Duration interval = std::chrono::seconds(15);
  std::string expr;
  std::string record;
  std::vector<Input> inputs;
  std::filesystem::path model_file;  // Written by `foresail train`, to start from.
  std::vector<Duration> ahead;       // Which points of the forecast are exported.
  EngineSettings engine;
  std::optional<WorkloadSettings> scale;  // Set exactly when engine.policy is.
  std::vector<std::string> goal_sharers;  // Under its group's goal, all the rules that are, itself among them.
  bool feeds_placement = false;           // Its group's.

  bool operator==(const RuleConfig&) const = default;
};

struct PlacementConfig;

struct Config {
  ClientConfig prometheus;
  std::vector<RuleConfig> rules;
  std::vector<std::shared_ptr<const PlacementConfig>> placements;
};

// Settings often come from a metric of the whole cluster, of which the rule needs a few series.
inline std::size_t JoinedSeriesLimit(const RuleConfig& rule) {
  return std::max<std::size_t>(rule.engine.max_series, 100'000);
}

inline bool ScaleOneWorkload(const RuleConfig& a, const RuleConfig& b) {
  return a.scale && b.scale && !a.scale->names.workload.empty() && a.scale->names.workload == b.scale->names.workload;
}

// The rule's latency goal, if it has one of its own and a constant service time.
std::optional<Slo> FixedSlo(const RuleConfig& rule);

// Sets what follows from the text of the rule's expr, and from its rate window if it has a policy.
void FitEngineToExpr(RuleConfig& rule);

// How long values outlast the last evaluation that could renew them.
Duration DefaultKeepFor(Duration interval);

// Only the `prometheus` section of a rule file. Throws as the next does.
ClientConfig LoadServer(const std::filesystem::path& path);

// Reads a rule file and those that it names. Throws InputError, with file, line, cause and remedy.
Config LoadConfig(const std::filesystem::path& path);

// The rules of a text of `groups` that we wrote. Errors give `name` as their place.
std::vector<RuleConfig> ParseGroups(const std::string& name, const std::string& text);

// Also reads a file of `groups` alone, such as `rule_files` names. Its config has no `prometheus.url`.
Config LoadConfigOrGroups(const std::filesystem::path& path);

}  // namespace foresail
