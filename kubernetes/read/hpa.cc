#include "kubernetes/read/hpa.h"

#include <re2/re2.h>

#include <algorithm>
#include <functional>

#include "kubernetes/read/fields.h"
#include "scaling/queueing/slo.h"

namespace foresail {
namespace {

using enum ScaledMetric::Goal;
using enum NamedMetric::Scope;

// Before v2beta2, a metric's name, selector and target lay side by side. Version 1 keeps that form in an annotation.
enum class Layout { kFlat, kNested };

void ReadGoal(const YamlValue& source, Layout layout, ScaledMetric& metric) {
  const bool flat = layout == Layout::kFlat;
  const YamlValue target = flat ? source : source.Require("target", "{type: AverageValue, averageValue: 50}");
  const auto* named = std::get_if<NamedMetric>(&metric.source);
  std::optional<YamlValue> average = FieldAt(target, {"averageValue"});
  if (flat && !average) average = FieldAt(target, {"targetAverageValue"});
  // An export may have `value: "0"` beside the averageValue.
  const auto value = FieldAt(target, {flat ? "targetValue" : "value"});
  if (!average && !named) {
    metric.target = ReadUtilization(target.Require(flat ? "targetAverageUtilization" : "averageUtilization", "50"));
  } else if (!average && value && named->scope != kPods) {
    metric.goal = kValue;
    metric.target = ReadQuantity(*value);
  } else {
    metric.goal = kAverageValue;
    metric.target =
        ReadQuantity(average ? *average : target.Require(flat ? "targetAverageValue" : "averageValue", "5"));
  }
}

NamedMetric ReadNamed(const YamlValue& source, NamedMetric::Scope scope, Layout layout) {
  const bool flat = layout == Layout::kFlat;
  const YamlValue identifier = flat ? source : source.Require("metric", "{name: http_requests_per_second}");
  NamedMetric metric{scope, identifier.Require(flat ? "metricName" : "name", "http_requests_per_second").Text()};
  if (const auto selector = FieldAt(identifier, {flat && scope == kExternal ? "metricSelector" : "selector"})) {
    metric.matchers = ReadLabelSelector(*selector);
  }
  if (scope == kObject) {
    const YamlValue object = source.Require(flat ? "target" : "describedObject", "{kind: Ingress, name: shop}");
    metric.matchers.emplace(metric.matchers.begin(), Matcher::Type::kEqual,
                            ClassicName(Slug(object.Require("kind", "Ingress").Text())),
                            object.Require("name", "shop").Text());
  }
  return metric;
}

// kube-metrics-adapter keeps a metric's query in an annotation of the HPA. It used to name the query by a label.
std::optional<QueryMetric> AnnotatedQuery(const YamlValue& hpa, std::string_view type, const NamedMetric& metric) {
  const std::string prefix = fmt::format("metric-config.{}.{}.prometheus/", type, metric.name);
  const auto label = std::find_if(metric.matchers.begin(), metric.matchers.end(),
                                  [](const Matcher& matcher) { return matcher.name() == "query_name"; });
  const bool is_labelled = label != metric.matchers.end();
  const auto query = FieldAt(hpa, {"metadata", "annotations", prefix + (is_labelled ? label->value() : "query")});
  if (!query) return std::nullopt;
  return QueryMetric{is_labelled ? label->value() : metric.name, ReadQuery(*query),
                     TextAt(hpa, {"metadata", "annotations", prefix + "prometheus-server"})};
}

ScaledMetric ReadMetric(const YamlValue& hpa, const YamlValue& item, Layout layout) {
  const auto key =
      Choose<std::string_view>(item.Require("type", "Resource"), {{"Resource", "resource"},
                                                                  {"ContainerResource", "containerResource"},
                                                                  {"Pods", "pods"},
                                                                  {"Object", "object"},
                                                                  {"External", "external"}});
  const YamlValue source = item.Require(key, "{target: ...}");
  ScaledMetric metric{.place = source.Place()};
  if (key == "resource" || key == "containerResource") {
    metric.source = ResourceUsage{
        Choose<Resource>(source.Require("name", "cpu"), {{"cpu", Resource::kCpu}, {"memory", Resource::kMemory}}),
        key == "resource" ? "" : source.Require("container", "app").Text()};
    ReadGoal(source, layout, metric);
    return metric;
  }
  const NamedMetric named = ReadNamed(source, key == "pods" ? kPods : key == "object" ? kObject : kExternal, layout);
  metric.source = named;
  ReadGoal(source, layout, metric);
  if (const std::optional<QueryMetric> query = AnnotatedQuery(hpa, key, named)) {
    metric.source = *query;
    const std::string per_replica = fmt::format("metric-config.{}.{}.prometheus/per-replica", key, named.name);
    if (FieldAt(hpa, {"metadata", "annotations", per_replica})) metric.goal = kAverageValue;
  }
  return metric;
}

// Version 1 carries what it has no fields for as JSON.
std::optional<YamlValue> HiddenField(const YamlValue& hpa, const std::string& name) {
  const auto annotation = FieldAt(hpa, {"metadata", "annotations", "autoscaling.alpha.kubernetes.io/" + name});
  return annotation ? std::optional(annotation->Embedded()) : std::nullopt;
}

bool IsMadeByKeda(const Autoscaler& hpa) {
  return std::any_of(hpa.metrics.begin(), hpa.metrics.end(), [](const ScaledMetric& metric) {
    return std::holds_alternative<NamedMetric>(metric.source) &&
           RE2::PartialMatch(metric.Name(), R"(^(s\d+-|composite-metric$))");
  });
}

}  // namespace

Autoscaler ReadHpa(const YamlValue& object, const YamlValue& api_version, const std::string& default_namespace) {
  const auto layout = Choose<Layout>(api_version, {{"autoscaling/v2", Layout::kNested},
                                                   {"autoscaling/v2beta2", Layout::kNested},
                                                   {"autoscaling/v2beta1", Layout::kFlat},
                                                   {"autoscaling/v1", Layout::kFlat}});
  const bool is_v1 = api_version.Text() == "autoscaling/v1";
  const YamlValue spec = object.Require("spec", "{scaleTargetRef: ..., maxReplicas: 10}");
  if (is_v1) {
    spec.AllowKeys({"scaleTargetRef", "minReplicas", "maxReplicas", "targetCPUUtilizationPercentage"});
  } else {
    spec.AllowKeys({"scaleTargetRef", "minReplicas", "maxReplicas", "metrics", "behavior"});
  }
  Autoscaler hpa = ReadIdentity(object, default_namespace);
  hpa.hpa_name = hpa.name;
  hpa.max = spec.Require("maxReplicas", "10").WholeNumber(1, kMostReplicas);
  const auto min = FieldAt(spec, {"minReplicas"});
  if (min) hpa.min = min->WholeNumber(0, hpa.max);

  if (const auto percent = FieldAt(spec, {"targetCPUUtilizationPercentage"})) {
    hpa.metrics.push_back({.target = 1.0 * ReadUtilization(*percent), .place = percent->Place()});
  }
  if (const auto items = is_v1 ? HiddenField(object, "metrics") : FieldAt(spec, {"metrics"})) {
    for (const YamlValue& item : items->Items()) hpa.metrics.push_back(ReadMetric(object, item, layout));
  }
  if (hpa.metrics.empty()) hpa.metrics.push_back({.place = spec.Place()});
  if (hpa.min == 0 && std::all_of(hpa.metrics.begin(), hpa.metrics.end(), std::mem_fn(&ScaledMetric::NeedsPods))) {
    min->Refuse("minReplicas cannot be 0 with no Object or External metric; write 1");
  }

  // `behavior: {}` changes the rate limit, and `behavior: null` does not.
  std::optional<YamlValue> behavior = FieldAt(spec, {"behavior"});
  if (!behavior && layout == Layout::kFlat) behavior = HiddenField(object, "behavior");
  if (behavior) hpa.behavior = ReadBehavior(*behavior);
  hpa.made_by_keda = IsMadeByKeda(hpa) || FieldAt(object, {"metadata", "labels", "scaledobject.keda.sh/name"});
  return hpa;
}

}  // namespace foresail
