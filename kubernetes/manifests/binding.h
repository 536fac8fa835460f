#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kubernetes/warnings.h"
#include "kubernetes/workload.h"
#include "promql/compose.h"
#include "remote_read/source.h"
#include "rules/config/config.h"

namespace foresail {

struct NamedWorkload {
  ScaleTarget target;
  std::optional<Selection> series;  // Its series of the load, where its name does not tell.
};

// Reads [KIND/]NAMESPACE/NAME[{LABEL="VALUE", ...}]. Throws InputError.
NamedWorkload ParseWorkload(const std::string& text, const WorkloadKind& default_kind);

// The rule's `scale.workload`, if it has one. Throws InputError, naming the key, if that or `scale.hpa` or
// `scale.scaled_object` is not what Kubernetes allows.
std::optional<NamedWorkload> WorkloadNamedBy(const RuleConfig& rule, const WorkloadKind& default_kind);

struct WorkloadOptions {
  std::vector<std::string> rules;        // Empty: all that have `scale`.
  std::vector<NamedWorkload> workloads;  // Empty: find them.
  std::string namespace_label;           // Empty, as for the next: the first of the usual ones.
  std::string name_label;
  std::string name_space;  // Where no label tells, as for the next. Empty: `default`, with a warning.
  WorkloadKind kind;
};

// One rule scales one workload.
struct Binding {
  const RuleConfig* rule;
  ScaleTarget target;
  Selection series;        // Which of the rule's series is the workload's.
  LabelNames load_labels;  // The labels that the rule's series are known to have.
  bool all_labels_known = false;
  bool is_rules_own = false;  // The target is the rule's `workload`, so its `hpa` and `scaled_object` apply.
};

// Takes the workloads from the options, or else from each rule's `workload` or its text, and only then asks `source`.
// The result is not empty, and points into `config`. Throws InputError, naming the flag that would help.
std::vector<Binding> BindWorkloads(const Config& config, const WorkloadOptions& options, SeriesSource& source,
                                   Warnings& warnings);

}  // namespace foresail
