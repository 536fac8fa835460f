#include "kubernetes/manifests/query.h"

#include <re2/re2.h>

#include <algorithm>

#include "promql/inspect.h"
#include "rules/config/exported_labels.h"

namespace foresail {
namespace {

// A rate of exactly 100 may come out a few bits above it, which must not cost a replica.
constexpr double kRoundingAllowance = 0.999999;

// Twice Prometheus's default lookback, so that it outlasts the last sample of `current`.
constexpr Duration kRemembered = std::chrono::minutes(10);

Selection AsExported(const Binding& binding) {
  const std::map<std::string, std::string> renamed = RenamedForExport(binding.load_labels);
  Selection exported;
  for (const auto& [name, value] : binding.series) exported[renamed.contains(name) ? renamed.at(name) : name] = value;
  exported["rule"] = binding.rule->name;
  return exported;
}

// `and` compares all labels, the scrape's among them, so each replica's value goes with its own timestamp.
std::string FreshRecommendation(const Binding& binding, Duration max_age) {
  const Selection series = AsExported(binding);
  return fmt::format("max(\n  {} >= 0 < Inf\n  and abs(time() - {}) < {}\n)",
                     Selector("foresail_desired_replicas", series),
                     Selector("foresail_last_evaluation_timestamp_seconds", series), Seconds(max_age));
}

// The series of a setting that goes with the workload's load, as WorkloadResolver finds it.
std::string Joined(const std::string& setting, const Binding& binding) {
  const std::vector<std::string>& match_on = binding.rule->scale->match_on;
  const LabelNames key = match_on.empty() ? binding.load_labels : LabelNames(match_on.begin(), match_on.end());
  Selection known = binding.series;
  std::erase_if(known, [&](const auto& label) { return !key.contains(label.first); });
  if (known.size() == key.size()) return Narrow(setting, known);
  return Matching(setting, key, Narrow(binding.rule->expr, binding.series));
}

// PromQL cannot solve a queue, but Foresail has said what a replica may carry. That only grows with more replicas.
std::string TargetOfTwin(const Binding& binding) {
  return fmt::format("min(last_over_time({}[1d]) > 0)", Selector("foresail_target_load", AsExported(binding)));
}

std::string Target(const Binding& binding) {
  if (binding.rule->scale->slo) return TargetOfTwin(binding);
  const Setting& target = *binding.rule->scale->target;
  if (const double* constant = std::get_if<double>(&target)) return fmt::to_string(*constant);
  // A target with no labels is every workload's.
  const auto& expr = std::get<std::string>(target);
  const std::optional<LabelNames> labels = ShapeOf(expr).labels;
  std::string series = labels && labels->empty() ? Operand(expr) : Joined(expr, binding);
  if (!labels && !IsComputedLocally(expr)) series = fmt::format("({} or {} and vector(1))", series, Operand(expr));
  return fmt::format("min({} > 0 < Inf)", series);
}

// Lines up the later lines of an operand with its first, unless a raw string may span them.
std::string Indented(std::string operand) {
  if (operand.find('`') == std::string::npos) RE2::GlobalReplace(&operand, "\n", "\n    ");
  return operand;
}

// When ingestion stalls, `current` stays at its last sample, which may be from before the last scale-up. timestamp()
// cannot tell, as any aggregation or recording rule renews it. So the fallback keeps to what was followed last.
std::string LastRecommendation(const std::string& fresh, Duration max_age) {
  using std::chrono::seconds;
  const seconds step = std::clamp(std::chrono::floor<seconds>(max_age / 6), seconds(1), seconds(15));
  return fmt::format("last_over_time({}[{}:{}])", Indented(fresh), FormatDuration(kRemembered), FormatDuration(step));
}

std::string NeededReplicas(const Binding& binding, int max) {
  const RuleConfig& rule = *binding.rule;
  return fmt::format("clamp_max(ceil(\n    max({} >= 0 < Inf)\n    / {} * {:.9g}\n  ), {})",
                     Indented(Narrow(rule.expr, binding.series)), Indented(Target(binding)),
                     (1 + rule.engine.policy->headroom) * kRoundingAllowance, max);
}

// A constant `current` says nothing of what runs now, and neither does the last recommendation once the fallback has
// scaled up.
std::optional<std::string> CurrentReplicas(const Binding& binding, Warnings& warnings) {
  const std::optional<Setting>& current = binding.rule->scale->current;
  if (const auto* expr = current ? std::get_if<std::string>(&*current) : nullptr) return Joined(*expr, binding);
  std::optional<std::string> standard = SpecReplicasOf(binding.target);
  warnings.Add("rule {}: `current` is not a query, so while Foresail is down {}", QuotePromql(binding.rule->name),
               standard ? "the count is read from kube-state-metrics; without that, only the CPU backstop scales up"
                        : "only the CPU backstop scales up; set it to the count that the workload is set to");
  return standard;
}

}  // namespace

std::string ShippedQuery(const Binding& binding, int max, Duration max_age, Warnings& warnings) {
  std::string fresh = FreshRecommendation(binding, max_age);
  const std::optional<std::string> current = CurrentReplicas(binding, warnings);
  if (!current) return fresh;
  // The label keeps `or` from dropping a floor. 0 comes only from a load that is known to need nothing. Counts that
  // disagree may be other workloads', so then ours is unknown.
  return fmt::format(R"({0}
or max(
  {1}
  or label_replace(max({2} > 0 < Inf), "floor", "current", "", "")
  or label_replace({3} > 0, "floor", "last", "", "")
) and stddev({2} >= 0 < Inf) == 0)",
                     fresh, NeededReplicas(binding, max), *current, LastRecommendation(fresh, max_age));
}

}  // namespace foresail
