#include "kubernetes/read/hpa_file.h"

#include <algorithm>
#include <limits>

#include "kubernetes/import/hpa_metric.h"
#include "kubernetes/read/hpa_object.h"

namespace foresail {
namespace {

using enum HpaMetric::Kind;

constexpr int kLongestPeriodSeconds = 1800;

template <typename Meaning>
Meaning Choose(const YamlValue& value, std::initializer_list<std::pair<std::string_view, Meaning>> choices) {
  std::vector<std::string_view> names;
  for (const auto& [name, meaning] : choices) {
    if (name == value.Text()) return meaning;
    names.push_back(name);
  }
  value.Refuse(fmt::format("{} cannot be {}; use one of {}", value.key(), value.Text(), fmt::join(names, ", ")));
}

HpaObject OnlyHpaIn(const std::filesystem::path& file) {
  const std::vector<HpaObject> hpas = HpaObject::FindAll(file);
  if (hpas.size() == 1) return hpas.front();
  std::vector<std::string> names;
  for (const HpaObject& hpa : hpas) {
    const std::string name_space = TextAt(hpa.Metadata(), "namespace");
    names.push_back((name_space.empty() ? "" : name_space + '/') + TextAt(hpa.Metadata(), "name"));
  }
  hpas[1].object().Refuse(fmt::format("there are {} HPAs ({}); export one with `kubectl get hpa NAME -o yaml`",
                                      hpas.size(), fmt::join(names, ", ")));
}

std::optional<HpaMetric> ResourceMetric(const YamlValue& source, std::vector<std::string>& notes) {
  const bool cpu = Choose<bool>(source.Require("name", "cpu"), {{"cpu", true}, {"memory", false}});
  const YamlValue target = source.Require("target", "{type: Utilization, averageUtilization: 50}");
  if (cpu && !target.Find("averageValue")) {
    return HpaMetric{kCpu, 1.0 * target.Require("averageUtilization", "50").WholeNumber(1, kMostUtilization)};
  }
  notes.push_back(fmt::format("{}: {}", source.Place(),
                              cpu ? "CPU as an averageValue is left out: a simulated pod has a utilisation, not cores"
                                  : "memory is left out: a simulated pod has none"));
  return std::nullopt;
}

std::optional<HpaMetric> MetricOf(const YamlValue& metric, std::vector<std::string>& notes) {
  const auto key =
      Choose<std::string_view>(metric.Require("type", "Resource"), {{"Resource", "resource"},
                                                                    {"ContainerResource", "containerResource"},
                                                                    {"Pods", "pods"},
                                                                    {"Object", "object"},
                                                                    {"External", "external"}});
  const YamlValue source = metric.Require(key, "{target: ...}");
  if (key == "resource" || key == "containerResource") return ResourceMetric(source, notes);
  const YamlValue target = source.Require("target", "{type: AverageValue, averageValue: 50}");
  // An export may have `value: "0"` beside the averageValue.
  if (const auto value = target.Find("value"); value && key != "pods" && !target.Find("averageValue")) {
    return HpaMetric{kValue, ParseQuantity(*value)};
  }
  return HpaMetric{key == "pods" ? kPods : kAverageValue, ParseQuantity(target.Require("averageValue", "50"))};
}

std::vector<HpaMetric> MetricsOf(const HpaObject& hpa, std::vector<std::string>& notes) {
  const std::vector<YamlValue> items = hpa.Metrics();
  if (items.empty()) return {{kCpu, 1.0 * hpa.CpuPercent()}};
  std::vector<HpaMetric> metrics;
  for (const YamlValue& item : items) {
    if (const auto metric = MetricOf(item, notes)) metrics.push_back(*metric);
  }
  if (metrics.empty()) {
    items.front().Refuse(
        "no metric can be simulated, as a simulated pod has no memory and no cores; give CPU as an "
        "averageUtilization, or add a Pods, Object or External metric of the load");
  }
  return metrics;
}

HpaRules::Limit LimitOf(const YamlValue& policy) {
  policy.AllowKeys({"type", "value", "periodSeconds"});
  return {.percent = Choose<bool>(policy.Require("type", "Pods"), {{"Pods", false}, {"Percent", true}}),
          .value = policy.Require("value", "4").WholeNumber(1, std::numeric_limits<int>::max()),
          .period = std::chrono::seconds(policy.Require("periodSeconds", "15").WholeNumber(1, kLongestPeriodSeconds))};
}

// Each setting replaces its default whole.
void Merge(const YamlValue& direction, HpaRules& rules) {
  using enum HpaRules::Select;
  direction.AllowKeys({"stabilizationWindowSeconds", "selectPolicy", "policies", "tolerance"});
  for (const YamlValue& setting : direction.Entries()) {
    if (setting.key() == "stabilizationWindowSeconds") {
      rules.window = ParseWindow(setting);
    } else if (setting.key() == "selectPolicy") {
      rules.select = Choose<HpaRules::Select>(setting, {{"Max", kMax}, {"Min", kMin}, {"Disabled", kDisabled}});
    } else if (setting.key() == "tolerance") {
      rules.tolerance = setting.NumberIfAny() == 0.0 ? 0 : ParseQuantity(setting);
    } else {
      rules.limits.clear();
      for (const YamlValue& policy : setting.Items()) rules.limits.push_back(LimitOf(policy));
      if (rules.limits.empty()) setting.Refuse("policies is empty; add a policy, or remove it to get the defaults");
    }
  }
}

// `behavior: {}` changes the rate limit, and `behavior: null` does not.
std::optional<HpaBehavior> BehaviorOf(const HpaObject& hpa) {
  const auto given = hpa.Spec().Find("behavior");
  if (!given || (!given->IsMapping() && given->Items().empty())) return std::nullopt;
  HpaBehavior behavior;
  for (const YamlValue& direction : hpa.Directions()) {
    Merge(direction, direction.key() == "scaleUp" ? behavior.up : behavior.down);
  }
  return behavior;
}

}  // namespace

HpaSpec ReadHpaFile(const std::filesystem::path& file, std::vector<std::string>& notes) {
  const HpaObject hpa = OnlyHpaIn(file);
  HpaSpec spec{.min = hpa.Min(), .max = hpa.Max(), .metrics = MetricsOf(hpa, notes), .behavior = BehaviorOf(hpa)};
  const auto needs_pods = [](const HpaMetric& metric) { return metric.kind == kCpu || metric.kind == kPods; };
  if (spec.min == 0 && std::all_of(spec.metrics.begin(), spec.metrics.end(), needs_pods)) {
    hpa.Spec().Require("minReplicas", "1").Refuse("minReplicas cannot be 0 with no Object or External metric; write 1");
  }
  return spec;
}

}  // namespace foresail
