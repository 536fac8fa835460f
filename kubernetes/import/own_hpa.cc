#include "kubernetes/import/own_hpa.h"

#include <algorithm>
#include <cmath>

#include "engine/samples.h"
#include "kubernetes/import/backlog.h"
#include "kubernetes/import/load.h"
#include "series/error.h"
#include "series/quantile.h"

namespace foresail {
namespace {

using enum ScaledMetric::Goal;

// Of a metric's sum, the share by which it may stray from a multiple of the load.
constexpr double kMostStray = 0.15;

bool IsBacklog(const ScaledMetric& metric) {
  const auto* query = std::get_if<QueryMetric>(&metric.source);
  return BacklogIn(query ? query->expr : ClassicName(metric.Name())).has_value();
}

// KEDA names a metric after its trigger. That of a Prometheus query may well be the load.
bool IsOtherTrigger(const ScaledMetric& metric) {
  return !metric.NeedsPods() && metric.Name().find("prometheus") == std::string::npos;
}

class Translator {
 public:
  Translator(const ReplayedLoad& replayed, const Autoscaler& autoscaler, Lookup& lookup, OwnHpa& own)
      : replayed_(replayed), autoscaler_(autoscaler), lookup_(lookup), own_(own), pods_(autoscaler.target, lookup) {}

  // Nothing for a metric that seldom sets the count. Throws InputError, with the end of a sentence about the metric.
  std::optional<HpaMetric> Translate(const ScaledMetric& metric) {
    if (metric.goal == kValue) throw InputError("has a target of type Value, so it should fall as pods are added");
    if (IsBacklog(metric)) return OfBacklog(metric);
    const auto* usage = std::get_if<ResourceUsage>(&metric.source);
    if (usage && usage->resource == Resource::kMemory) {
      own_.remarks.emplace_back("Your HPA's memory target is left out, as a simulated pod has no memory.");
      return std::nullopt;
    }
    const std::optional<double> each = LoadAtTarget(metric);
    if (usage) return OfCpu(metric, each);
    own_.guesses_a_metric |= !each;
    if (!each)
      own_.remarks.push_back(fmt::format("Your HPA's metric {} is taken to be this load.", QuotePromql(metric.Name())));
    return HpaMetric{metric.NeedsPods() ? HpaMetric::Kind::kPods : HpaMetric::Kind::kAverageValue,
                     each.value_or(metric.target)};
  }

 private:
  // The replayed load on one replica at which the metric is at its target. Nothing if Prometheus does not tell.
  std::optional<double> LoadAtTarget(const ScaledMetric& metric) {
    if (!lookup_.has_server() || autoscaler_.target.name.empty()) return std::nullopt;
    Load load;
    try {
      load = LoadOf(metric, autoscaler_, pods_, lookup_);
    } catch (const InputError&) {
      return std::nullopt;
    }
    const auto* query = std::get_if<std::string>(&load.target);
    const std::optional<double> target = query ? lookup_.Value(*query) : std::get<double>(load.target);
    if (!target || *target <= 0) return std::nullopt;
    if (replayed_.expr.starts_with(load.expr) && replayed_.expr.size() <= load.expr.size() + 1) return target;
    const std::vector<GridSeries> found = lookup_.Read(load.expr, replayed_.grid);
    const auto multiple = found.empty() ? std::nullopt : Multiple(found.front().values, replayed_.values);
    return multiple ? std::optional(*target / *multiple) : std::nullopt;
  }

  // Consumers report their progress only now and then, so a backlog is never quite empty.
  HpaMetric OfBacklog(const ScaledMetric& metric) {
    constexpr double kKeepingUp = 0.1;
    std::vector<double> waits;
    if (replayed_.backlog && autoscaler_.metrics.size() == 1) {
      for (const GridSeries& backlog : lookup_.Read(*replayed_.backlog, replayed_.grid)) {
        for (std::size_t i = 0; i < backlog.values.size(); ++i)
          waits.push_back(backlog.values[i] / replayed_.values[i]);
      }
    }
    std::erase_if(waits, [](double wait) { return !IsLoad(wait); });
    if (waits.empty()) throw InputError("is a backlog, which depends on the replicas as much as on the load");
    own_.standing_wait = Quantile(waits, kKeepingUp);
    return {HpaMetric::Kind::kAverageValue, metric.target};
  }

  std::optional<double> ShareOfRequest(const ScaledMetric& cpu) {
    if (cpu.goal == kUtilization) return cpu.target / 100;
    const std::optional<double> request = lookup_.Value(pods_.Request(std::get<ResourceUsage>(cpu.source)));
    return request > 0.0 ? std::optional(cpu.target / *request) : std::nullopt;
  }

  HpaMetric OfCpu(const ScaledMetric& metric, std::optional<double> each) {
    if (each) {
      if (!own_.cpu_request) own_.cpu_request = *each / ShareOfRequest(metric).value_or(*each / replayed_.capacity);
      return {HpaMetric::Kind::kCpu, std::max(1.0, std::round(100 * *each / *own_.cpu_request))};
    }
    if (metric.goal != kUtilization)
      throw InputError("has a target in cores, and there is no history of the pods' CPU");
    own_.remarks.push_back(
        fmt::format("With no history of the pods' CPU, a pod is taken to use all that it requests when it saturates{}.",
                    metric.target > 90 ? ", so your HPA's target seldom scales up here" : ""));
    return {HpaMetric::Kind::kCpu, metric.target};
  }

  const ReplayedLoad& replayed_;
  const Autoscaler& autoscaler_;
  Lookup& lookup_;
  OwnHpa& own_;
  PodQueries pods_;
};

OwnHpa LeftOut(const Autoscaler& autoscaler, std::string_view reason) {
  return {.why_left_out = std::string(reason),
          .remarks = {fmt::format("Your {} is not simulated, because {}.",
                                  autoscaler.kind == Autoscaler::Kind::kHpa ? "HPA" : "ScaledObject", reason)}};
}

}  // namespace

std::optional<double> Multiple(const std::vector<double>& metric, const std::vector<double>& load) {
  const auto sum = [&](const auto& term) {
    double total = 0;
    for (std::size_t i = 0; i < metric.size(); ++i) total += IsLoad(metric[i]) && IsLoad(load[i]) ? term(i) : 0;
    return total;
  };
  const double metric_sum = sum([&](std::size_t i) { return metric[i]; });
  const double multiple = metric_sum / sum([&](std::size_t i) { return load[i]; });
  if (!std::isnormal(multiple)) return std::nullopt;
  const double stray = sum([&](std::size_t i) { return std::abs(metric[i] - multiple * load[i]); }) / metric_sum;
  if (stray <= kMostStray) return multiple;
  throw InputError(fmt::format("does not rise and fall with this load: it strays from it by {:.0f}%", 100 * stray));
}

ReplayedLoad RecentLoad(const RuleConfig* rule, Duration step, StepIndex begin, StepIndex end,
                        const std::function<double(StepIndex)>& load_at) {
  const StepIndex first = std::max(begin, end - StepsIn(std::chrono::days(2), step));
  ReplayedLoad load{rule ? rule->expr : "", {StartOf(first, step) + step / 2, step, end - first}};
  for (StepIndex i = first; i < end; ++i) load.values.push_back(load_at(i));
  if (rule && rule->scale && rule->scale->slo) load.backlog = rule->scale->slo->queue_length;
  return load;
}

OwnHpa InTermsOf(const ReplayedLoad& load, const Autoscaler& autoscaler, Lookup& lookup) {
  for (const Unread& part : autoscaler.unread) {
    if (part.adds_replicas) return LeftOut(autoscaler, "the load does not tell of " + part.what);
  }
  if (!autoscaler.schedule.empty()) return LeftOut(autoscaler, "it has a cron trigger");
  if (autoscaler.made_by_keda && std::any_of(autoscaler.metrics.begin(), autoscaler.metrics.end(), IsOtherTrigger)) {
    return LeftOut(autoscaler, AskForScaledObject(autoscaler));
  }
  OwnHpa own{.spec = HpaSpec{autoscaler.min, autoscaler.max, {}, autoscaler.behavior}};
  if (autoscaler.kind == Autoscaler::Kind::kScaledObject && autoscaler.min == 0) {
    own.spec->min = 1;
    own.remarks.emplace_back("Your ScaledObject keeps one replica here, where KEDA may scale it to zero.");
  }
  Translator translator(load, autoscaler, lookup, own);
  for (const ScaledMetric& metric : autoscaler.metrics) {
    try {
      if (const std::optional<HpaMetric> simulated = translator.Translate(metric))
        own.spec->metrics.push_back(*simulated);
    } catch (const InputError& error) {
      return LeftOut(autoscaler, fmt::format("its metric {} {}", QuotePromql(metric.Name()), error.what()));
    }
  }
  return own.spec->metrics.empty() ? LeftOut(autoscaler, "it scales on memory alone, and a simulated pod has none")
                                   : own;
}

}  // namespace foresail
