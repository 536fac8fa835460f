#include "kubernetes/manifests/query.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "promql/inspect.h"
#include "rules/config/exported_labels.h"
#include "scaling/proposal.h"

namespace foresail {
namespace {

// Twice Prometheus's default lookback, so that it outlasts the last sample of `current`.
constexpr Duration kRemembered = std::chrono::minutes(10);

// Prometheus 3 may put these on scraped series. Arithmetic drops them, but matching does not overlook them.
constexpr std::string_view kIgnoringMetadata = "ignoring (__type__, __unit__)";

// The labels that the usual scrapes in Kubernetes set: the operator's, Google's, OpenTelemetry's and the charts'.
constexpr std::array<std::string_view, 14> kTargetLabels{"app",
                                                         "app_kubernetes_io_name",
                                                         "cluster",
                                                         "container",
                                                         "endpoint",
                                                         "k8s_deployment_name",
                                                         "k8s_namespace_name",
                                                         "k8s_statefulset_name",
                                                         "kubernetes_namespace",
                                                         "location",
                                                         "namespace",
                                                         "node",
                                                         "pod",
                                                         "service"};

// Every form that the workload's labels can take once scraped. Without honor_labels, a label that the target has too
// gives way, and gets the prefix exported_ until its name is free.
std::vector<Selection> AsScraped(const Binding& binding) {
  const std::map<std::string, std::string> renamed = RenamedForExport(binding.load_labels);
  const auto exported = [&](const std::string& name) { return renamed.contains(name) ? renamed.at(name) : name; };
  LabelNames taken;
  for (const std::string& name : binding.load_labels) taken.insert(exported(name));

  std::vector<Selection> forms{{{"rule", binding.rule->name}}};
  for (const auto& [own_name, value] : binding.series) {
    const std::string name = exported(own_name);
    const bool may_give_way = !value.empty() && std::ranges::find(kTargetLabels, name) != kTargetLabels.end();
    std::string displaced = "exported_" + name;
    while (taken.contains(displaced)) displaced.insert(0, "exported_");
    std::vector<Selection> more;
    for (Selection& form : forms) {
      if (may_give_way) more.emplace_back(form)[displaced] = value;
      form[name] = value;
      // Or a workload in Foresail's own namespace would follow its namesakes in all the others.
      if (may_give_way && binding.all_labels_known) form[displaced] = "";
    }
    forms.insert(forms.end(), more.begin(), more.end());
  }
  return forms;
}

// `pattern` holds one {} for the selector of one of our metrics.
std::string Scraped(std::string_view metric, const Binding& binding, std::string_view pattern = "{}") {
  std::vector<std::string> forms;
  for (const Selection& form : AsScraped(binding)) {
    forms.push_back(fmt::format(fmt::runtime(pattern), Selector(metric, form)));
  }
  return forms.size() == 1 ? forms.front() : fmt::format("(\n    {}\n  )", fmt::join(forms, "\n    or "));
}

// `and` compares all labels, the scrape's among them, so each replica's value goes with its own timestamp.
std::string FreshRecommendation(const Binding& binding, Duration max_age) {
  return fmt::format("max(\n  {} >= 0 < Inf\n  and {} abs(time() - {}) < {}\n)",
                     Scraped("foresail_desired_replicas", binding), kIgnoringMetadata,
                     Scraped("foresail_last_evaluation_timestamp_seconds", binding), Seconds(max_age));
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

std::string LastExported(std::string_view metric, const Binding& binding) {
  return fmt::format("min({} > 0)", Scraped(metric, binding, "last_over_time({}[1d])"));
}

std::string Target(const Binding& binding) {
  const WorkloadSettings& scale = *binding.rule->scale;
  // PromQL cannot solve a queue, but Foresail has said what a replica may carry. That only grows with more replicas.
  if (scale.slo) return LastExported("foresail_target_load", binding);
  // With Foresail gone, nothing chooses a margin below a capacity.
  const double share = scale.target ? 1 : kUsualUtilisation;
  const std::optional<Setting>& setting = scale.Divisor();
  if (const double* constant = setting ? std::get_if<double>(&*setting) : nullptr)
    return scale.target ? fmt::to_string(*constant) : fmt::format("{:.9g}", share * *constant);
  const std::string query =
      setting ? fmt::format("min({} > 0 < Inf)", SettingQuery(std::get<std::string>(*setting), binding))
              : LastExported("foresail_capacity", binding);
  return scale.target ? query : fmt::format("({} * {})", share, query);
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

std::string SettingQuery(const std::string& expr, const Binding& binding) {
  // A setting with no labels is every workload's.
  const std::optional<LabelNames> labels = ShapeOf(expr).labels;
  if (labels && labels->empty()) return Operand(expr);
  if (labels || IsLocalExpr(expr)) return Joined(expr, binding);
  return fmt::format("({} or {} and {} vector(1))", Joined(expr, binding), Operand(expr), kIgnoringMetadata);
}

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
