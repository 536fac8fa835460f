#include "kubernetes/discovery/inventory.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "promql/compose.h"
#include "scaling/queueing/slo.h"
#include "series/error.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMostSeries = 100'000;
constexpr Duration kRecent = 5h;
constexpr Duration kLookback = 5min;
constexpr std::string_view kHpaPrefix = "kube_horizontalpodautoscaler_";
constexpr std::string_view kKedaPrefix = "keda-hpa-";

std::vector<Matcher> In(std::span<const std::string> name_spaces) {
  if (name_spaces.empty()) return {};
  std::vector<std::string> escaped;
  for (const std::string& name : name_spaces) escaped.push_back(EscapeRegex(name));
  return {{Matcher::Type::kRegex, "namespace", fmt::to_string(fmt::join(escaped, "|"))}};
}

std::string AnyWorkload(std::span<const std::string> name_spaces) {
  return fmt::format("({} or {})", Selector("kube_deployment_spec_replicas", In(name_spaces)),
                     Selector("kube_statefulset_replicas", In(name_spaces)));
}

int CountIn(const GridSeries& series) {
  return series.values.front() > 0 ? static_cast<int>(std::min<double>(series.values.front(), kMostReplicas)) : 0;
}

// kube-state-metrics does not say whether a metric is of pods, of an object or external. Only the first can do without
// its selector, so that is what it is taken for.
ScaledMetric MetricOf(const GridSeries& target, const std::string& place) {
  using enum ScaledMetric::Goal;
  const std::string name(target.labels.Get("metric_name"));
  const std::string_view type = target.labels.Get("metric_target_type");
  ScaledMetric metric{.goal = kValue, .target = target.values.front(), .place = place};
  if (type == "utilization") metric.goal = kUtilization;
  if (type == "average") metric.goal = kAverageValue;
  if (name == "cpu" || name == "memory") {
    metric.source =
        ResourceUsage{name == "cpu" ? Resource::kCpu : Resource::kMemory, std::string(target.labels.Get("container"))};
  } else {
    metric.source = NamedMetric{NamedMetric::Scope::kPods, name};
  }
  return metric;
}

class Surveyor {
 public:
  Surveyor(SeriesSource& source, std::span<const std::string> name_spaces, Timestamp time)
      : source_(source), matchers_(In(name_spaces)), time_(time) {}

  std::vector<Autoscaler> Hpas() const {
    std::map<Labels, Autoscaler> hpas;
    for (const GridSeries& info :
         ReadOfHpas("info", ", scaletargetref_api_version, scaletargetref_kind, scaletargetref_name"))
      hpas[HpaOf(info)] = Described(info.labels);
    const auto for_each = [&](std::string_view metric, std::string_view labels, const auto& visit) {
      for (const GridSeries& series : ReadOfHpas(metric, labels)) {
        if (const auto hpa = hpas.find(HpaOf(series)); hpa != hpas.end()) visit(hpa->second, series);
      }
    };
    for_each("spec_min_replicas", "", [](Autoscaler& hpa, const GridSeries& min) { hpa.min = CountIn(min); });
    for_each("spec_max_replicas", "", [](Autoscaler& hpa, const GridSeries& max) { hpa.max = CountIn(max); });
    for_each("spec_target_metric", ", metric_name, metric_target_type, container",
             [](Autoscaler& hpa, const GridSeries& target) { hpa.metrics.push_back(MetricOf(target, hpa.place)); });
    std::vector<Autoscaler> all;
    for (auto& [labels, hpa] : hpas) {
      if (!hpa.target.name.empty()) all.push_back(std::move(hpa));
    }
    // Their workloads would pass for fixed counts.
    if (all.empty() && !ReadOfHpas("spec_max_replicas", "").empty()) {
      throw InputError(
          "there are HPAs, but no kube_horizontalpodautoscaler_info says what they scale; upgrade "
          "kube-state-metrics, or stop dropping that metric");
    }
    return all;
  }

  std::vector<Autoscaler> FixedCounts(std::string_view metric, const std::string& label) const {
    std::vector<Autoscaler> all;
    for (const GridSeries& series : Read(metric, label)) {
      const ScaleTarget target{std::string(series.labels.Get("namespace")), std::string(series.labels.Get(label)),
                               *KindOfLabel(label)};
      const int count = CountIn(series);
      if (count > 0) all.push_back({.place = target.ToString(), .target = target, .min = count, .max = count});
    }
    return all;
  }

 private:
  static Labels HpaOf(const GridSeries& series) {
    return series.labels.Only(std::vector<std::string>{"horizontalpodautoscaler", "namespace"});
  }

  static Autoscaler Described(const Labels& info) {
    const auto get = [&](std::string_view label) { return std::string(info.Get(label)); };
    Autoscaler hpa{.name = get("horizontalpodautoscaler"),
                   .hpa_name = get("horizontalpodautoscaler"),
                   .target = {get("namespace"), get("scaletargetref_name"), {.name = get("scaletargetref_kind")}}};
    if (const std::string version = get("scaletargetref_api_version"); !version.empty() && !SpecReplicasOf(hpa.target))
      hpa.target.kind.api_version = version;
    hpa.made_by_keda = hpa.name.starts_with(kKedaPrefix);
    hpa.place = hpa.ToString();
    return hpa;
  }

  std::vector<GridSeries> ReadOfHpas(std::string_view metric, std::string_view more_labels) const {
    return Read(fmt::format("{}{}", kHpaPrefix, metric), fmt::format("horizontalpodautoscaler{}", more_labels));
  }

  // There may be several copies of kube-state-metrics.
  std::vector<GridSeries> Read(std::string_view metric, std::string_view labels) const {
    const std::string expr = fmt::format("max by (namespace, {}) ({})", labels, Selector(metric, matchers_));
    return source_.Read({expr, {time_, 1s, 1}, kMostSeries}, {});
  }

  SeriesSource& source_;
  std::vector<Matcher> matchers_;
  Timestamp time_;
};

}  // namespace

std::optional<Clusters> FindClusters(SeriesSource& source, Timestamp now) {
  constexpr std::array kLabels{"cluster", "cluster_name", "k8s_cluster_name", "cluster_id"};
  const std::string expr = fmt::format("count by ({}) ({})", fmt::join(kLabels, ", "), AnyWorkload({}));
  const std::vector<GridSeries> found =
      source.Read({expr, {now - kRecent, kLookback, kRecent / kLookback + 1}, kMostSeries}, {});
  std::optional<Clusters> clusters;
  for (const char* label : kLabels) {
    std::set<std::string> names;
    for (const GridSeries& series : found) names.emplace(series.labels.Get(label));
    if (names.size() > 1) return Clusters{label, {names.begin(), names.end()}};
    if (!clusters && !names.empty() && !names.contains("")) clusters = {label, {*names.begin()}};
  }
  return clusters;
}

std::optional<Presence> FindPresence(SeriesSource& source, std::span<const std::string> name_spaces, Timestamp now,
                                     Duration span) {
  const auto seen_in = [&](Duration length, Duration step) {
    const TimeGrid grid{now - length, step, length / step + 1};
    std::vector<Timestamp> times;
    for (const GridSeries& count : source.Read({fmt::format("count({})", AnyWorkload(name_spaces)), grid, 1}, {})) {
      for (std::int64_t i = 0; i < grid.count; ++i) {
        if (!std::isnan(count.values[i])) times.push_back(grid.At(i));
      }
    }
    return times;
  };
  const std::vector<Timestamp> lately = seen_in(kRecent, 1min);
  if (lately.empty()) return std::nullopt;
  const std::vector<Timestamp> ever = seen_in(span, 30min);
  // Prometheus repeats a last sample for a while.
  return Presence{ever.empty() ? lately.front() : std::min(ever.front(), lately.front()),
                  lately.back() == now ? now : lately.back() - kLookback};
}

std::vector<DiscoveredWorkload> DiscoverWorkloads(SeriesSource& source, std::span<const std::string> name_spaces,
                                                  std::span<const Autoscaler> known, Timestamp time) {
  const Surveyor surveyor(source, name_spaces, time);
  std::map<ScaleTarget, DiscoveredWorkload> workloads;
  for (const std::vector<Autoscaler>& seen :
       {surveyor.FixedCounts("kube_deployment_spec_replicas", "deployment"),
        surveyor.FixedCounts("kube_statefulset_replicas", "statefulset"), surveyor.Hpas()}) {
    for (const Autoscaler& autoscaler : seen) workloads[autoscaler.target] = {autoscaler};
  }
  for (const Autoscaler& autoscaler : known) {
    if (const auto seen = workloads.find(autoscaler.target); seen != workloads.end()) seen->second = {autoscaler, true};
  }
  std::vector<DiscoveredWorkload> all;
  all.reserve(workloads.size());
  for (auto& [target, workload] : workloads) all.push_back(std::move(workload));
  return all;
}

}  // namespace foresail
