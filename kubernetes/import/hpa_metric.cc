#include "kubernetes/import/hpa_metric.h"

#include <re2/re2.h>

#include <cctype>
#include <charconv>
#include <cmath>
#include <map>

#include "promql/compose.h"
#include "scaling/shipped_hpa.h"

namespace foresail {
namespace {

using enum Matcher::Type;

// Holds two samples even if the kubelet is scraped once a minute.
constexpr Duration kRateWindow = std::chrono::minutes(2);

// A pod that fails its probe goes on counting for this long. One that has never been ready does not count.
constexpr Duration kUnreadyCountsFor = std::chrono::hours(1);

// As Prometheus spells a name from Kubernetes.
std::string ClassicName(std::string name) {
  RE2::GlobalReplace(&name, R"([^\w:])", "_");
  return std::isdigit(static_cast<unsigned char>(name.front())) ? '_' + name : name;
}

Matcher MatcherOf(const YamlValue& requirement) {
  std::string label = ClassicName(requirement.Require("key", "queue").Text());
  const YamlValue relation = requirement.Require("operator", "In");
  if (relation.Text() == "Exists") return {kNotEqual, label, ""};
  if (relation.Text() == "DoesNotExist") return {kEqual, label, ""};
  if (relation.Text() != "In" && relation.Text() != "NotIn") {
    relation.Refuse(fmt::format("operator cannot be {}; use In, NotIn, Exists or DoesNotExist", relation.Text()));
  }
  std::vector<std::string> choices;
  for (const YamlValue& value : requirement.Require("values", "[orders]").Items()) {
    choices.push_back(EscapeRegex(value.TextOrEmpty()));
  }
  return {relation.Text() == "In" ? kRegex : kNotRegex, label, fmt::format("{}", fmt::join(choices, "|"))};
}

void AddSelector(const YamlValue& selector, std::vector<Matcher>& matchers) {
  selector.AllowKeys({"matchLabels", "matchExpressions"});
  if (const auto labels = selector.Find("matchLabels")) {
    for (const YamlValue& label : labels->Entries()) {
      if (label.key().empty()) label.Refuse("a label has no name; give it one");
      matchers.emplace_back(kEqual, ClassicName(label.key()), label.TextOrEmpty());
    }
  }
  if (const auto requirements = selector.Find("matchExpressions")) {
    for (const YamlValue& requirement : requirements->Items()) matchers.push_back(MatcherOf(requirement));
  }
}

// The adapter's rules are not in the HPA. By custom, they name the rate of x_total x_per_second.
std::string GuessSeries(const std::string& metric, std::span<const Matcher> matchers) {
  std::string name = ClassicName(metric);
  RE2::Replace(&name, "_per_second$", "_total");
  const std::string series = Selector(name, matchers);
  return name.ends_with("_total") ? fmt::format("rate({}[{}])", series, FormatDuration(kRateWindow)) : series;
}

// Without a container's name, it leaves out the series of the pod as a whole and of its sandbox.
std::vector<Matcher> ContainersIn(const std::string& name_space, const std::string& container) {
  return {{kEqual, "namespace", name_space},
          container.empty() ? Matcher(kNotRegex, "container", "|POD") : Matcher(kEqual, "container", container)};
}

}  // namespace

double ParseQuantity(const YamlValue& value) {
  static const std::map<std::string_view, double> units{
      {"", 1},        {"k", 1e3},     {"M", 1e6},     {"G", 1e9},     {"T", 1e12},    {"P", 1e15},   {"E", 1e18},
      {"Ki", 0x1p10}, {"Mi", 0x1p20}, {"Gi", 0x1p30}, {"Ti", 0x1p40}, {"Pi", 0x1p50}, {"Ei", 0x1p60}};
  // Dividing gives 0.35 for 350m, where multiplying would give 0.35000000000000003.
  static const std::map<std::string_view, double> fractions{{"m", 1e3}, {"u", 1e6}, {"n", 1e9}};
  const std::string text = value.Text();
  double number = 0;
  const std::string_view unit = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  if (const auto fraction = fractions.find(unit); fraction != fractions.end()) {
    number /= fraction->second;
  } else {
    number *= units.contains(unit) ? units.at(unit) : 0;
  }
  if (std::isnan(number) || number < 1e-12 || number > 1e18) {
    value.Refuse(fmt::format("{} cannot be {}; write a quantity above 0, such as 500m or 2Gi", value.key(), text));
  }
  return number;
}

std::optional<Load> MetricTranslator::Translate(const YamlValue& metric) const {
  const YamlValue type = metric.Require("type", "Resource");
  if (type.Text() == "Resource") return FromResource(metric.Require("resource", "{name: cpu, target: ...}"), "");
  if (type.Text() == "ContainerResource") {
    const YamlValue source = metric.Require("containerResource", "{name: cpu, container: app, target: ...}");
    return FromResource(source, source.Require("container", "app").Text());
  }
  for (const auto& [name, key] : {std::pair{"Pods", "pods"}, {"Object", "object"}, {"External", "external"}}) {
    if (type.Text() == name) return FromCustom(name, metric.Require(key, "{metric: ..., target: ...}"));
  }
  type.Refuse(fmt::format("type cannot be {}; use Resource, ContainerResource, Pods, Object or External", type.Text()));
}

Load MetricTranslator::CpuUtilization(int percent, const std::string& place) const {
  return Utilization("cpu", "", percent, place);
}

std::optional<Load> MetricTranslator::FromResource(const YamlValue& source, const std::string& container) const {
  const YamlValue name = source.Require("name", "cpu");
  const std::string resource = name.Text();
  if (resource != "cpu" && resource != "memory") {
    name.Refuse(fmt::format("the resource cannot be {}; use cpu or memory", resource));
  }
  if (resource == "memory") {
    warnings_.Add("{}: memory is a load only if it spreads over more pods; what each pod needs anyway grows with them",
                  source.Place());
  }
  const YamlValue target = source.Require("target", "{type: Utilization, averageUtilization: 50}");
  if (const auto average = target.Find("averageValue")) {
    Load load = Usage(resource, container);
    load.target = ParseQuantity(*average);
    return load;
  }
  return Utilization(resource, container, target.Require("averageUtilization", "50").WholeNumber(1, 100'000),
                     target.Place());
}

// The mean of the pods that have a sample, times those that have one or are ready, so that a kubelet which is not
// scraped is no fall in the load. The innermost max counts a container once, however often it is scraped.
Load MetricTranslator::Usage(const std::string& resource, const std::string& container) const {
  const std::vector<Matcher> containers = ContainersIn(target_.name_space, container);
  Load load{.name = container.empty() ? resource : container + '-' + resource};
  std::string series = Selector("container_memory_working_set_bytes", containers);
  const std::string ready =
      Selector("kube_pod_status_ready", Selection{{"namespace", target_.name_space}, {"condition", "true"}});
  std::string filters = OfOurPods();
  if (resource == "cpu") {
    load.reads_low_for = warm_up_ + kRateWindow;
    series = fmt::format("rate({}[{}])", Selector("container_cpu_usage_seconds_total", containers),
                         FormatDuration(kRateWindow));
    filters += fmt::format("\n  and on (pod) max_over_time({}[{}] offset {}) == 1", ready,
                           FormatDuration(kUnreadyCountsFor), FormatDuration(load.reads_low_for));
  }
  load.expr = fmt::format(R"(avg by (namespace) (
  sum by (namespace, pod) (max by (namespace, pod, container) ({0}))
  {1}
) * count by (namespace) (
  group by (namespace, pod) ({0} or {2} == 1)
  {1}
))",
                          series, filters, ready);
  return load;
}

Load MetricTranslator::Utilization(const std::string& resource, const std::string& container, int percent,
                                   const std::string& place) const {
  if (resource == "cpu" && percent >= kCpuBackstopForTarget) {
    warnings_.Add("{}: the CPU backstop of {}% would override a target of {}%; generate with a higher --cpu-backstop",
                  place, kCpuBackstopForTarget, percent);
  }
  Selection requests{{"namespace", target_.name_space}, {"resource", resource}};
  if (!container.empty()) requests["container"] = container;
  Load load = Usage(resource, container);
  load.target = fmt::format(
      "{} * avg by (namespace) (sum by (namespace, pod) (\n  max by (namespace, pod, container) ({})\n  {}\n))",
      percent / 100.0, Selector("kube_pod_container_resource_requests", requests), OfOurPods());
  return load;
}

std::optional<Load> MetricTranslator::FromCustom(const std::string& type, const YamlValue& source) const {
  const YamlValue metric = source.Require("metric", "{name: http_requests_per_second}");
  const std::string name = metric.Require("name", "http_requests_per_second").Text();
  const YamlValue target = source.Require("target", "{type: AverageValue, averageValue: 50}");
  if (target.Find("value") && !target.Find("averageValue")) {
    warnings_.Add(
        "{}: {} is left out: a target of type Value is no load per replica; if the metric is a total, give it an "
        "averageValue",
        target.Place(), QuotePromql(name));
    return std::nullopt;
  }
  if (type == "External" && RE2::PartialMatch(name, R"(^(s\d+-|composite-metric$|foresail-))")) {
    warnings_.Add("{}: {} is left out: it stands for a query that is not in the HPA; write a rule with that as expr",
                  metric.Place(), QuotePromql(name));
    return std::nullopt;
  }

  Load load{
      .name = name, .target = ParseQuantity(target.Require("averageValue", "50")), .has_namespace = type != "External"};
  std::vector<Matcher> matchers;
  if (load.has_namespace) matchers.emplace_back(kEqual, "namespace", target_.name_space);
  if (type == "Object") {
    const YamlValue object = source.Require("describedObject", "{kind: Ingress, name: shop}");
    matchers.emplace_back(kEqual, ClassicName(Slug(object.Require("kind", "Ingress").Text())),
                          object.Require("name", "shop").Text());
  }
  if (const auto selector = metric.Find("selector")) AddSelector(*selector, matchers);
  const std::string series = GuessSeries(name, matchers);
  load.expr = type == "Pods" ? fmt::format("sum by (namespace) (\n  {}\n  {}\n)", series, OfOurPods())
                             : fmt::format("sum{}({})", load.has_namespace ? " by (namespace) " : "", series);
  warnings_.Add("{}: {} is taken to be {}; compare that with your adapter's rule{}", metric.Place(), QuotePromql(name),
                series, load.has_namespace ? "" : ", which may also select the namespace");
  return load;
}

// A Deployment owns its pods through ReplicaSets, which have its name and a hash.
std::string MetricTranslator::OfOurPods() const {
  const bool is_deployment = target_.kind.name == "Deployment";
  const std::vector<Matcher> owner{{kEqual, "namespace", target_.name_space},
                                   {kEqual, "owner_kind", is_deployment ? "ReplicaSet" : target_.kind.name},
                                   is_deployment ? Matcher(kRegex, "owner_name", EscapeRegex(target_.name) + "-[^-]+")
                                                 : Matcher(kEqual, "owner_name", target_.name)};
  return "and on (pod) " + Selector("kube_pod_owner", owner);
}

}  // namespace foresail
