#include "kubernetes/import/rules.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "kubernetes/import/backlog.h"
#include "promql/compose.h"
#include "scaling/queueing/notation.h"
#include "scaling/shipped_hpa.h"
#include "series/error.h"

namespace foresail {
namespace {

using Map = Yaml::Map;

constexpr std::size_t kLongestRuleName = 150;

Yaml Written(const Setting& setting) {
  const auto* query = std::get_if<std::string>(&setting);
  return query ? Yaml(Yaml::Block{*query}) : Yaml(std::get<double>(setting));
}

Yaml Written(const Event& event) {
  constexpr std::array kDays{"mon", "tue", "wed", "thu", "fri", "sat", "sun"};
  const auto& start = std::get<WeeklyTime>(event.start);
  const std::int64_t minutes = start.time_of_day / std::chrono::minutes(1);
  Yaml::List days;
  for (std::size_t day = 0; day < kDays.size(); ++day) {
    if (start.days[day]) days.emplace_back(kDays[day]);
  }
  Map written{{"at", fmt::format("{:02}:{:02}", minutes / 60, minutes % 60)},
              {"for", FormatDuration(event.length)},
              {"timezone", start.zone},
              {"min", event.min}};
  if (!start.days.all()) written.emplace_back("days", days);
  return written;
}

// The scale-down window is all of `behavior` that a rule can express.
void WarnOfBehavior(const Autoscaler& autoscaler, Warnings& warnings) {
  const HpaBehavior usual;
  const HpaBehavior own = autoscaler.behavior.value_or(usual);
  for (const auto& [key, direction] : {std::pair{"scaleUp", &HpaBehavior::up}, {"scaleDown", &HpaBehavior::down}}) {
    const HpaRules& given = own.*direction;
    const HpaRules& plain = usual.*direction;
    const bool same_limits =
        std::is_permutation(given.limits.begin(), given.limits.end(), plain.limits.begin(), plain.limits.end());
    for (const auto& [setting, differs] :
         {std::pair{"stabilizationWindowSeconds", direction == &HpaBehavior::up && given.window != plain.window},
          {"selectPolicy", given.select != plain.select},
          {"policies", !same_limits},
          {"tolerance", given.tolerance != plain.tolerance && given.tolerance != 0}}) {
      if (!differs) continue;
      warnings.Add("{}: a rule has no {}.{}; if you need it, copy it into the generated autoscaler", autoscaler.place,
                   key, setting);
    }
  }
}

// The memory that each pod needs anyway does not fall as pods are added, so a count just over the target would grow
// without end. An HPA lets that pass, and so must its rule, which for the same reason keeps no margin.
ScaledMetric WithTolerance(ScaledMetric metric) {
  if (metric.IsOf(Resource::kMemory)) metric.target += metric.target * HpaRules{}.tolerance;
  return metric;
}

// The rules of one autoscaler.
class RuleWriter {
 public:
  RuleWriter(const Autoscaler& autoscaler, Duration warm_up, Lookup& lookup, Warnings& warnings)
      : autoscaler_(autoscaler),
        warm_up_(warm_up),
        lookup_(lookup),
        warnings_(warnings),
        pods_(autoscaler.target, lookup),
        startup_(pods_.Startup().value_or(PodQueries::Startups{.slow = Policy{}.startup}).slow) {}

  void LearnCapacity(const std::optional<ProposedGoal>& goal) {
    learns_ = true;
    goal_ = goal;
  }

  // All of the rule but its name. Throws as LoadOf does.
  Map RuleFor(const ScaledMetric& metric) {
    Load load = LoadOf(WithTolerance(metric), autoscaler_, pods_, lookup_, warm_up_);
    if (!load.guess.empty()) {
      warnings_.Add("{}: {} is taken to be {}; to look it up, give a --prometheus.url that answers", metric.place,
                    QuotePromql(metric.Name()), load.guess);
    }
    Map scale{{"workload", autoscaler_.target.Path()}};
    if (!autoscaler_.hpa_name.empty()) scale.emplace_back("hpa", autoscaler_.hpa_name);
    if (autoscaler_.kind == Autoscaler::Kind::kScaledObject) scale.emplace_back("scaled_object", autoscaler_.name);
    if (BacklogIn(load.expr)) {
      SizeForBacklog(metric, load, scale);
    } else if (learns_ && !metric.IsOf(Resource::kMemory)) {
      SizeByLearning(metric, load, scale);
    } else {
      SizeForLoad(metric, load, scale);
    }
    AddBounds(metric, load, scale);
    Map rule{{"expr", Yaml::Block{load.expr}}, {"scale", scale}};
    // The start-up time is measured as the rule runs, and may grow.
    if (const Duration lead = startup_ * 3 / 2 + Policy{}.delay; lead > EngineSettings{}.horizon) {
      rule.emplace_back("horizon", FormatDuration(std::chrono::ceil<std::chrono::minutes>(lead)));
    }
    return rule;
  }

 private:
  static std::string Count(const Load& load, const std::string& replicas) {
    return fmt::format("max{}({})", load.has_namespace ? " by (namespace) " : "", replicas);
  }

  void SizeForLoad(const ScaledMetric& metric, const Load& load, Map& scale) {
    scale.emplace_back("target", Written(load.target));
    const auto* usage = std::get_if<ResourceUsage>(&metric.source);
    if (!usage) return;
    if (lookup_.has_server()) WarnIfAbsent(metric, load);
    if (usage->resource == Resource::kMemory) scale.emplace_back("policy", "reactive");
    if (!load.ceiling) return;
    if (const auto percent = BackstopAbove(metric)) scale.emplace_back("cpu_backstop", *percent);
    if (const std::optional<std::string> ready = pods_.ReadyReplicas()) {
      scale.emplace_back("ceiling", Written(*load.ceiling));
      scale.emplace_back("ready", Count(load, *ready));
    }
  }

  void SizeByLearning(const ScaledMetric& metric, const Load& load, Map& scale) {
    const std::optional<std::string> ready = pods_.ReadyReplicas();
    if (!ready) throw InputError("kube-state-metrics does not show how many of its pods are ready");
    scale.emplace_back("capacity", "auto");
    scale.emplace_back("ready", Count(load, *ready));
    if (goal_) {
      const Selection labels =
          load.has_namespace ? Selection{{"namespace", autoscaler_.target.name_space}} : Selection{};
      scale.emplace_back("goal",
                         Map{{"query", Yaml::Block{WithLabels(goal_->query, labels)}}, {"below", goal_->below}});
    }
    if (!load.ceiling) return;
    scale.emplace_back("ceiling", Written(*load.ceiling));
    if (const auto percent = BackstopAbove(metric)) scale.emplace_back("cpu_backstop", *percent);
  }

  // Nothing if the usual one will not override the target. Where the request is unknown there can be none.
  std::optional<int> BackstopAbove(const ScaledMetric& cpu) {
    constexpr double kRoom = 1.25;
    double percent = cpu.target;
    if (cpu.goal != ScaledMetric::Goal::kUtilization) {
      const std::optional<double> request = lookup_.Value(pods_.Request(std::get<ResourceUsage>(cpu.source)));
      if (request <= 0.0) return 0;
      percent = 100 * cpu.target / *request;
    }
    if (percent < kCpuBackstopForTarget) return std::nullopt;
    return static_cast<int>(std::min(std::ceil(kRoom * percent), 1e6));
  }

  void WarnIfAbsent(const ScaledMetric& metric, const Load& load) {
    const auto* target = std::get_if<std::string>(&load.target);
    if (!lookup_.MayHave(load.expr)) {
      warnings_.Add("{}: Prometheus has no recent {} of {}; check that it scrapes cAdvisor and kube-state-metrics",
                    metric.place, metric.Name(), autoscaler_.target.ToString());
    } else if (target && !lookup_.MayHave(*target)) {
      warnings_.Add(
          "{}: kube-state-metrics shows no request for the {} of {}; if the pod as a whole has one, add the "
          "workload's manifest to the file",
          metric.place, metric.Name(), autoscaler_.target.ToString());
    }
  }

  // The autoscaler lets `target` messages wait for each consumer, which is how long we let one wait.
  void SizeForBacklog(const ScaledMetric& metric, Load& load, Map& scale) {
    const std::string backlog(BacklogIn(load.expr)->Metric());
    const std::optional<QueueSeries> queue = QueueBehind(load.expr, lookup_);
    std::optional<std::string> ready = pods_.ReadyReplicas();
    if (!ready) ready = pods_.Replicas();
    if (const auto pace = queue && ready ? MeasurePace(*queue, *ready, lookup_) : std::nullopt) {
      load.expr = *queue->arrivals;
      scale.emplace_back("slo", Map{{"service_time", FormatLatency(1 / *pace)},
                                    {"latency", FormatLatency(std::min((metric.target + 1) / *pace, kLongestLatency))},
                                    {"queue_length", queue->length},
                                    {"ready", Count(load, *ready)}});
      return;
    }
    if (queue) load.expr = queue->length;
    scale.emplace_back("target", Written(load.target));
    scale.emplace_back("policy", "reactive");
    warnings_.Add(
        "{}: {} is a backlog, which shrinks as pods are added, so its rule only reacts; to forecast the arrivals, {}",
        metric.place, backlog,
        queue ? "give a --prometheus.url that has an hour of them, of the backlog and of the replicas"
              : "make them its expr, and the backlog the queue_length of an slo");
  }

  void AddBounds(const ScaledMetric& metric, const Load& load, Map& scale) {
    scale.emplace_back("startup", "auto");
    // The usual window is no choice of the user's, so the hold is left to be tuned.
    const Duration window = autoscaler_.behavior.value_or(HpaBehavior{}).down.window;
    if (window != HpaBehavior{}.down.window) scale.emplace_back("hold", FormatDuration(window));
    if (autoscaler_.min == 0 && metric.NeedsPods()) {
      warnings_.Add("{}: min is 1, because {} cannot be measured with no pod; to scale to zero, remove its rule",
                    metric.place, QuotePromql(metric.Name()));
    }
    scale.emplace_back("min", std::max(autoscaler_.min, metric.NeedsPods() ? 1 : 0));
    scale.emplace_back("max", autoscaler_.max);
    if (const std::optional<std::string> replicas = pods_.Replicas()) {
      scale.emplace_back("current", Count(load, *replicas));
    } else {
      warnings_.Add("{}: Prometheus does not say how many replicas {} has; add that to its rule as current",
                    autoscaler_.place, autoscaler_.target.ToString());
    }
    if (load.has_namespace) scale.emplace_back("match_on", "namespace");
    Yaml::List events;
    for (Event event : autoscaler_.schedule) {
      event.min = std::min(event.min, autoscaler_.max);
      events.push_back(Written(event));
    }
    if (!events.empty()) scale.emplace_back("events", events);
  }

  const Autoscaler& autoscaler_;
  Duration warm_up_;
  Lookup& lookup_;
  Warnings& warnings_;
  PodQueries pods_;
  Duration startup_;
  bool learns_ = false;
  std::optional<ProposedGoal> goal_;
};

}  // namespace

std::string NewName(const ScaleTarget& target, const ScaledMetric& metric, std::set<std::string>& taken) {
  std::string base = fmt::format("{}-{}-{}", target.name_space, target.name, Slug(metric.Name()));
  if (base.size() > kLongestRuleName) base = UniqueSlug(base, kLongestRuleName);
  return TakeName(base, taken);
}

std::string TakeName(const std::string& base, std::set<std::string>& taken) {
  std::string name = base;
  for (int copy = 2; !taken.insert(name).second; ++copy) name = fmt::format("{}-{}", base, copy);
  return name;
}

Yaml::Map LearningRuleFor(const Autoscaler& autoscaler, const ScaledMetric& metric,
                          const std::optional<ProposedGoal>& goal, Lookup& lookup, Warnings& warnings) {
  WarnOfBehavior(autoscaler, warnings);
  RuleWriter writer(autoscaler, kUsualWarmUp, lookup, warnings);
  writer.LearnCapacity(goal);
  return writer.RuleFor(metric);
}

Yaml::List RulesFor(std::span<const Autoscaler> autoscalers, Duration warm_up, Lookup& lookup, Warnings& warnings) {
  Yaml::List rules;
  std::set<std::string> names;
  for (const Autoscaler& autoscaler : autoscalers) {
    if (autoscaler.target.name.empty()) {
      warnings.Add("{}: {} is left out: it has no scaleTargetRef; add one", autoscaler.place, autoscaler.ToString());
      continue;
    }
    if (autoscaler.made_by_keda) {
      warnings.Add("{}: {} is left out: {}", autoscaler.place, autoscaler.ToString(), AskForScaledObject(autoscaler));
      continue;
    }
    for (const Unread& part : autoscaler.unread) {
      const std::string remedy =
          part.adds_replicas
              ? fmt::format(
                    "so {} may get fewer replicas than today; write a rule or an event for it before you hand over",
                    autoscaler.target.ToString())
              : "as a rule has no such setting; see docs/recipes/import.md#what-is-read";
      warnings.Add("{}: {} is left out, {}", part.place, part.what, remedy);
    }
    if (autoscaler.metrics.empty()) {
      warnings.Add("{}: {} is left out: none of its triggers has a load in Prometheus", autoscaler.place,
                   autoscaler.ToString());
    }
    WarnOfBehavior(autoscaler, warnings);
    RuleWriter writer(autoscaler, warm_up, lookup, warnings);
    for (const ScaledMetric& metric : autoscaler.metrics) {
      try {
        Map rule = writer.RuleFor(metric);
        rule.emplace(rule.begin(), "name", NewName(autoscaler.target, metric, names));
        rules.emplace_back(std::move(rule));
      } catch (const InputError& error) {
        warnings.Add("{}: {} is left out: {}", metric.place, QuotePromql(metric.Name()), error.what());
      }
    }
  }
  return rules;
}

}  // namespace foresail
