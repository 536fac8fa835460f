#include "kubernetes/import/load.h"

#include "kubernetes/import/named_series.h"
#include "promql/compose.h"
#include "series/error.h"

namespace foresail {
namespace {

Load OfResource(const ScaledMetric& metric, const Autoscaler& autoscaler, const PodQueries& pods, Duration warm_up) {
  const auto& usage = std::get<ResourceUsage>(metric.source);
  const bool is_cpu = usage.resource == Resource::kCpu;
  Load load{.expr = is_cpu ? pods.CpuUsage(usage.container, warm_up) : pods.MemoryUsage(usage.container),
            .target = metric.target,
            .has_namespace = true};
  const auto whole_pod = autoscaler.pod_requests.find(usage.resource);
  const bool is_in_manifest = usage.container.empty() && whole_pod != autoscaler.pod_requests.end();
  if (metric.goal == ScaledMetric::Goal::kUtilization) {
    load.target = is_in_manifest ? Setting(metric.target * whole_pod->second / 100)
                                 : Setting(fmt::format("{} * {}", metric.target / 100, pods.Request(usage)));
  }
  if (is_cpu) load.ceiling = is_in_manifest ? Setting(whole_pod->second) : Setting(pods.CpuCeiling(usage.container));
  return load;
}

Load OfName(const NamedMetric& metric, const ScaleTarget& target, const PodQueries& pods, Lookup& lookup) {
  const std::string series = FindSeries(metric, target, pods, lookup);
  const bool of_pods = metric.scope == NamedMetric::Scope::kPods;
  return {.expr = of_pods ? pods.Total(series) : fmt::format("sum({})", series),
          .has_namespace = of_pods,
          .guess = lookup.has_server() ? "" : series};
}

// KEDA and the adapter demand one series, whatever its labels.
Load OfQuery(const std::string& expr) {
  const ExprShape shape = ShapeOf(expr);
  const bool has_no_labels = shape.is_scalar || (shape.labels && shape.labels->empty());
  return {has_no_labels ? expr : fmt::format("sum({})", Operand(expr))};
}

}  // namespace

Load LoadOf(const ScaledMetric& metric, const Autoscaler& autoscaler, const PodQueries& pods, Lookup& lookup,
            Duration warm_up) {
  if (metric.goal == ScaledMetric::Goal::kValue) {
    throw InputError(
        "a target of type Value is no load per replica; if the metric is a total, make it an AverageValue");
  }
  if (std::holds_alternative<ResourceUsage>(metric.source)) return OfResource(metric, autoscaler, pods, warm_up);
  const auto* query = std::get_if<QueryMetric>(&metric.source);
  if (query ? query->expr.find("foresail_") != std::string::npos : metric.Name().starts_with("foresail-")) {
    throw InputError("it is Foresail's own count; use the rule that gives it");
  }
  Load load =
      query ? OfQuery(query->expr) : OfName(std::get<NamedMetric>(metric.source), autoscaler.target, pods, lookup);
  load.target = metric.target;
  return load;
}

}  // namespace foresail
