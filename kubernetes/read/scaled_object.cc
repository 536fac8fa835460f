#include "kubernetes/read/scaled_object.h"

#include <re2/re2.h>

#include "kubernetes/read/cron.h"
#include "kubernetes/read/fields.h"
#include "rules/config/events.h"
#include "scaling/queueing/slo.h"
#include "series/labels.h"

namespace foresail {
namespace {

using enum ScaledMetric::Goal;

constexpr int kDefaultMax = 100;
constexpr double kDefaultLagThreshold = 10;

ScaledMetric::Goal ReadGoal(const std::optional<YamlValue>& type, ScaledMetric::Goal fallback) {
  if (!type) return fallback;
  return Choose<ScaledMetric::Goal>(
      *type, {{"Utilization", kUtilization}, {"AverageValue", kAverageValue}, {"Value", kValue}});
}

ScaledMetric ReadResource(const YamlValue& trigger, const YamlValue& settings, Resource resource) {
  // Older versions have the type among the settings.
  const auto goal = ReadGoal(FieldAt(trigger, {"metricType"}), ReadGoal(FieldAt(settings, {"type"}), kUtilization));
  const YamlValue value = settings.Require("value", "\"60\"");
  return {ResourceUsage{resource, TextAt(settings, {"containerName"})}, goal,
          goal == kUtilization ? ReadUtilization(value) : ReadQuantity(value), trigger.Place()};
}

// KEDA asks the broker itself, so we name the series in which the broker's usual exporter has the same.
NamedMetric Exported(std::string name, const YamlValue& settings,
                     std::initializer_list<std::pair<std::string_view, const char*>> labels) {
  NamedMetric metric{.name = std::move(name)};
  for (const auto& [key, label] : labels) {
    const std::string value = TextAt(settings, {key});
    if (key == "topic" && value.find(',') != std::string::npos) {
      std::string topics = EscapeRegex(value);
      RE2::GlobalReplace(&topics, R"(\s*,\s*)", "|");
      metric.matchers.emplace_back(Matcher::Type::kRegex, label, topics);
    } else if (!value.empty()) {
      metric.matchers.emplace_back(Matcher::Type::kEqual, label, value);
    }
  }
  return metric;
}

// Nothing if Prometheus would not have it.
std::optional<ScaledMetric> ReadMetric(const YamlValue& trigger, const std::string& type, const YamlValue& settings) {
  if (type == "cpu") return ReadResource(trigger, settings, Resource::kCpu);
  if (type == "memory") return ReadResource(trigger, settings, Resource::kMemory);
  ScaledMetric metric{.goal = ReadGoal(FieldAt(trigger, {"metricType"}), kAverageValue), .place = trigger.Place()};
  if (type == "prometheus") {
    const std::string name = TextAt(trigger, {"name"});
    metric.source = QueryMetric{name.empty() ? type : name, ReadQuery(settings.Require("query", "sum(rate(...))")),
                                TextAt(settings, {"serverAddress"})};
    metric.target = ReadQuantity(settings.Require("threshold", "\"100\""));
  } else if ((type == "kafka" || type == "apache-kafka") && FieldAt(settings, {"consumerGroup"})) {
    metric.source =
        Exported("kafka_consumergroup_lag", settings, {{"consumerGroup", "consumergroup"}, {"topic", "topic"}});
    const auto threshold = FieldAt(settings, {"lagThreshold"});
    metric.target = threshold ? ReadQuantity(*threshold) : kDefaultLagThreshold;
  } else if (type == "rabbitmq" && FieldAt(settings, {"queueName"}) && TextAt(settings, {"useRegex"}) != "true") {
    const std::string mode = TextAt(settings, {"mode"});
    if (!mode.empty() && mode != "QueueLength" && mode != "MessageRate") return std::nullopt;
    metric.source =
        Exported(mode == "MessageRate" ? "rabbitmq_queue_messages_published_total" : "rabbitmq_queue_messages",
                 settings, {{"queueName", "queue"}, {"vhostName", "vhost"}});
    const auto length = FieldAt(settings, {"queueLength"});
    metric.target = ReadQuantity(length ? *length : settings.Require("value", "\"20\""));
  } else {
    return std::nullopt;
  }
  return metric;
}

void AddCron(const YamlValue& settings, Autoscaler& autoscaler) {
  const std::string zone = settings.Require("timezone", "Europe/Paris").Text();
  const std::string start = settings.Require("start", "0 8 * * *").Text();
  const std::string end = settings.Require("end", "0 18 * * *").Text();
  const int replicas = settings.Require("desiredReplicas", "\"10\"").WholeNumber(0, kMostReplicas);
  settings.Checked([&] { CheckZone(zone); });
  const auto spells = settings.Checked([&] { return WeeklySpells(start, end, zone); });
  if (replicas == 0) return;
  if (!spells || autoscaler.schedule.size() + spells->size() > kMostEvents) {
    autoscaler.unread.push_back({settings.Place(), "the cron trigger, which is not a few spells a week"});
    return;
  }
  for (Event spell : *spells) {
    spell.min = std::min(replicas, autoscaler.max);
    autoscaler.schedule.push_back(std::move(spell));
  }
}

void AddTrigger(const YamlValue& trigger, Autoscaler& autoscaler) {
  const std::string type = trigger.Require("type", "prometheus").Text();
  const YamlValue settings = trigger.Require("metadata", "{query: ..., threshold: \"100\"}");
  if (type == "cron") return AddCron(settings, autoscaler);
  if (std::optional<ScaledMetric> metric = ReadMetric(trigger, type, settings)) {
    autoscaler.metrics.push_back(*std::move(metric));
  } else {
    autoscaler.unread.push_back({trigger.Place(), fmt::format("the trigger of type {}", QuotePromql(type))});
  }
  for (const auto& login : {FieldAt(trigger, {"authenticationRef"}), FieldAt(settings, {"customHeaders"})}) {
    if (login && type == "prometheus") autoscaler.unread.push_back({login->Place(), login->key(), false});
  }
  for (const YamlValue& setting : settings.Entries()) {
    if (autoscaler.min > 0 || !setting.key().starts_with("activation") || setting.NumberIfAny() == 0.0) continue;
    autoscaler.unread.push_back({setting.Place(), setting.key(), false});
  }
}

}  // namespace

Autoscaler ReadScaledObject(const YamlValue& object, const std::string& default_namespace) {
  Autoscaler autoscaler = ReadIdentity(object, default_namespace);
  autoscaler.kind = Autoscaler::Kind::kScaledObject;
  const YamlValue spec = object.Require("spec", "{scaleTargetRef: ..., triggers: ...}");
  if (const auto formula = FieldAt(spec, {"advanced", "scalingModifiers", "formula"})) {
    formula->Refuse("a formula over the triggers is not translated; write a rule whose expr is the total load");
  }
  const auto max = FieldAt(spec, {"maxReplicaCount"});
  autoscaler.max = max ? max->WholeNumber(1, kMostReplicas) : kDefaultMax;
  const auto min = FieldAt(spec, {"minReplicaCount"});
  autoscaler.min = min ? min->WholeNumber(0, autoscaler.max) : 0;
  for (const auto& idling : {FieldAt(spec, {"idleReplicaCount"}), FieldAt(spec, {"cooldownPeriod"})}) {
    const bool has_effect = idling && (autoscaler.min == 0 || idling->key() == "idleReplicaCount");
    if (has_effect) autoscaler.unread.push_back({idling->Place(), idling->key(), false});
  }

  autoscaler.hpa_name = TextAt(spec, {"advanced", "horizontalPodAutoscalerConfig", "name"});
  if (autoscaler.hpa_name.empty()) autoscaler.hpa_name = "keda-hpa-" + autoscaler.name;
  if (const auto behavior = FieldAt(spec, {"advanced", "horizontalPodAutoscalerConfig", "behavior"})) {
    autoscaler.behavior = ReadBehavior(*behavior);
  }
  for (const YamlValue& trigger : spec.Require("triggers", "[{type: cpu, ...}]").OneOrMore(SIZE_MAX)) {
    AddTrigger(trigger, autoscaler);
  }
  return autoscaler;
}

}  // namespace foresail
