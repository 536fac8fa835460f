#include "kubernetes/manifests/plan.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "kubernetes/manifests/query.h"
#include "series/error.h"

namespace foresail {
namespace {

using Map = Yaml::Map;
using List = Yaml::List;

int MinOf(const RuleConfig& rule, Warnings& warnings) {
  if (!rule.scale->min) return 1;
  const double* min = std::get_if<double>(&*rule.scale->min);
  if (!min) {
    warnings.Add("rule {}: min is PromQL, so the autoscaler's own minimum is 1, and Foresail alone keeps to min",
                 QuotePromql(rule.name));
    return 1;
  }
  if (*min == 0) {
    warnings.Add(
        "rule {}: with min: 0, the load must be measured upstream of the pods, as at an ingress or a queue; otherwise "
        "nothing wakes the workload",
        QuotePromql(rule.name));
  }
  return static_cast<int>(*min);
}

// An autoscaler needs a fixed limit, which holds when Prometheus is down.
int PresentMax(const std::string& expr, const Binding& binding, int min, SeriesSource& source) {
  const RuleConfig& rule = *binding.rule;
  const auto refusal = [&](const std::string& cause) {
    return InputError(fmt::format("rule {}: max is PromQL, and for {} it {}; correct that, or set max to a number",
                                  QuotePromql(rule.name), binding.target.ToString(), cause));
  };
  std::vector<GridSeries> series;
  try {
    series = source.Read({SettingQuery(expr, binding), {WallClock(), rule.interval, 1}, JoinedSeriesLimit(rule)}, {});
  } catch (const ReadError& error) {
    throw refusal(fmt::format("cannot be read ({})", error.what()));
  }
  if (series.empty()) throw refusal("has no value now");
  const double max = std::ceil(series.front().values.front());
  const int least = std::max(min, 1);
  if (std::isnan(max) || max < least || max > kMostReplicas) {
    throw refusal(fmt::format("is {}, which is no count from {} to {}", max, least, kMostReplicas));
  }
  for (const GridSeries& other : series) {
    if (std::ceil(other.values.front()) != max) throw refusal("has several series that disagree");
  }
  return static_cast<int>(max);
}

int MaxOf(const Binding& binding, int min, SeriesSource& source, Warnings& warnings) {
  const RuleConfig& rule = *binding.rule;
  if (!rule.scale->max) {
    const int max = std::max(min, kDefaultMaxReplicas);
    warnings.Add("rule {}: there is no max, so the autoscaler stops at {}; set `max` under `scale`",
                 QuotePromql(rule.name), max);
    return max;
  }
  if (const double* max = std::get_if<double>(&*rule.scale->max)) return static_cast<int>(*max);
  const int max = PresentMax(std::get<std::string>(*rule.scale->max), binding, min, source);
  warnings.Add("rule {}: max is PromQL, so {} stops at its present value, {}; generate again when that changes",
               QuotePromql(rule.name), binding.target.ToString(), max);
  return max;
}

void TakeName(std::string_view key, const std::string& name, const Binding& binding, std::string& taken) {
  if (name.empty() || !binding.is_rules_own) return;
  if (!taken.empty() && taken != name) {
    throw InputError(
        fmt::format("rule {}: {} is {}, but another rule for {} says {}; a workload has one, so correct either",
                    QuotePromql(binding.rule->name), key, name, binding.target.ToString(), taken));
  }
  taken = name;
}

int CpuBackstopOf(const RuleConfig& rule, int max) {
  if (rule.scale->cpu_backstop) return *rule.scale->cpu_backstop;
  if (!rule.scale->slo) return CpuBackstopFor(*rule.engine.policy);
  const std::optional<Slo> slo = FixedSlo(rule);
  return slo ? CpuBackstopFor(*slo, max) : kHighestCpuBackstop;
}

}  // namespace

int WholeSeconds(Duration duration) { return static_cast<int>(StepsIn(duration, std::chrono::seconds(1))); }

std::vector<AutoscalerPlan> PlanAutoscalers(std::span<const Binding> bindings, std::optional<Duration> max_age,
                                            SeriesSource& source, Warnings& warnings) {
  std::map<ScaleTarget, AutoscalerPlan> by_target;
  for (const Binding& binding : bindings) {
    const RuleConfig& rule = *binding.rule;
    const int min = MinOf(rule, warnings);
    const int max = MaxOf(binding, min, source, warnings);
    // The largest proposal wins, and each is within its own rule's bounds.
    AutoscalerPlan& autoscaler = by_target[binding.target];
    autoscaler.min = std::max(autoscaler.min, min);
    autoscaler.max = std::max(autoscaler.max, max);
    // The highest is the one that overrides no rule, and none at all is higher still.
    const int backstop = CpuBackstopOf(rule, max);
    const bool has_none = backstop == 0 || (autoscaler.cpu_backstop_percent == 0 && !autoscaler.triggers.empty());
    autoscaler.cpu_backstop_percent = has_none ? 0 : std::max(autoscaler.cpu_backstop_percent, backstop);
    autoscaler.interval = std::min(autoscaler.interval, rule.interval);
    TakeName("hpa", rule.scale->names.hpa, binding, autoscaler.old_hpa);
    TakeName("scaled_object", rule.scale->names.scaled_object, binding, autoscaler.scaled_object);
    autoscaler.triggers.push_back(
        {rule.name, ShippedQuery(binding, max, max_age.value_or(DefaultMaxAge(rule)), warnings)});
  }

  std::vector<AutoscalerPlan> autoscalers;
  for (auto& [target, autoscaler] : by_target) {
    // Workloads of different kinds may share a name.
    const bool is_taken = !autoscalers.empty() && autoscalers.back().target.name == target.name &&
                          autoscalers.back().target.name_space == target.name_space;
    autoscaler.name = is_taken ? UniqueSlug(target.name + ' ' + target.kind.name, 54) : target.name;
    autoscaler.target = target;
    autoscalers.push_back(std::move(autoscaler));
  }
  return autoscalers;
}

void NameHpas(const std::map<ScaleTarget, std::string>& names, std::span<AutoscalerPlan> autoscalers) {
  std::map<ScaleTarget, std::string> unused = names;
  std::set<std::pair<std::string, std::string>> taken;
  for (AutoscalerPlan& autoscaler : autoscalers) {
    if (const auto given = unused.extract(autoscaler.target)) autoscaler.old_hpa = given.mapped();
    if (taken.emplace(autoscaler.target.name_space, autoscaler.HpaName()).second) continue;
    throw InputError(fmt::format("two HPAs in {} would be named {}; give each a name of its own",
                                 autoscaler.target.name_space, autoscaler.HpaName()));
  }
  if (unused.empty()) return;
  throw InputError(fmt::format("no rule scales {}; write a workload that one does, as [KIND/]NAMESPACE/NAME",
                               unused.begin()->first.ToString()));
}

Yaml TargetRefOf(const ScaleTarget& target) {
  return Map{{"apiVersion", target.kind.api_version}, {"kind", target.kind.name}, {"name", target.name}};
}

Yaml BehaviorOf(const ShippedHpa& hpa) {
  const auto direction = [&](const HpaRules& rules) {
    Map written{{"stabilizationWindowSeconds", WholeSeconds(rules.window)}};
    if (hpa.zero_tolerance) written.emplace_back("tolerance", "0");
    List policies;
    for (const HpaRules::Limit& limit : rules.limits) {
      policies.emplace_back(Map{{"type", limit.percent ? "Percent" : "Pods"},
                                {"value", limit.value},
                                {"periodSeconds", WholeSeconds(limit.period)}});
    }
    written.emplace_back("policies", policies);
    return written;
  };
  const HpaBehavior behavior = hpa.Behavior();
  return Map{{"scaleUp", direction(behavior.up)}, {"scaleDown", direction(behavior.down)}};
}

}  // namespace foresail
