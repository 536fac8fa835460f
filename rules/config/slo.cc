#include "rules/config/slo.h"

#include "rules/config/scale.h"
#include "scaling/queueing/notation.h"

namespace foresail {
namespace {

double SecondsOf(const YamlValue& value) {
  const std::string text = value.Text();
  return value.Checked([&] { return ParseLatency(text); });
}

std::variant<Setting, MeasuredLatency> ParseServiceTime(const YamlValue& value) {
  if (value.IsMapping()) {
    value.AllowKeys({"estimate_from"});
    return MeasuredLatency{ParseExpr(value.Require("estimate_from", "PromQL for the mean latency in seconds"))};
  }
  if (value.NumberIfAny() || LooksLikeQuantity(value.Text())) return Setting(SecondsOf(value));
  return Setting(ParseExpr(value));
}

}  // namespace

SloSettings ParseSlo(const YamlValue& section, std::optional<double> group_latency, Policy& policy) {
  section.AllowKeys({"latency", "percentile", "objective", "service_time", "concurrency", "variation", "ready", "busy",
                     "queue_length", "observed_latency"});
  SloSettings slo{.service_time = ParseServiceTime(section.Require("service_time", "200ms"))};
  policy.learns_service_time = std::holds_alternative<MeasuredLatency>(slo.service_time);
  if (!section.Find("latency")) policy.shared_latency = group_latency;
  slo.goal.latency = policy.shared_latency ? *policy.shared_latency : SecondsOf(section.Require("latency", "1s"));
  if (const auto percentile = section.Find("percentile")) {
    if (policy.shared_latency) {
      percentile->Refuse(
          "a group's goal is for the mean latency; remove percentile, or give this rule its own latency");
    }
    const std::string text = percentile->Text();
    slo.goal.percentile = percentile->Checked([&] { return ParseShare(text); });
  }
  if (const auto objective = section.Find("objective")) policy.objective = ParseObjective(*objective);
  Service& service = slo.goal.service;
  if (const auto count = section.Find("concurrency")) service.concurrency = count->WholeNumber(1, kMostConcurrency);
  if (const auto variation = section.Find("variation")) service.variation = variation->Number(0, kMostVariation);

  const auto query = [&](std::string_view key) -> std::optional<std::string> {
    const auto value = section.Find(key);
    return value ? std::optional(ParseExpr(*value)) : std::nullopt;
  };
  slo.ready = query("ready");
  slo.busy = query("busy");
  slo.queue_length = query("queue_length");
  slo.observed_latency = query("observed_latency");
  return slo;
}

std::optional<Slo> FixedSlo(const RuleConfig& rule) {
  if (!rule.scale || !rule.scale->slo || rule.engine.policy->shared_latency) return std::nullopt;
  const double* seconds = std::get_if<double>(std::get_if<Setting>(&rule.scale->slo->service_time));
  if (!seconds) return std::nullopt;
  Slo slo = rule.scale->slo->goal;
  slo.service.time = *seconds;
  return slo;
}

double ParseGroupSlo(const YamlValue& section) {
  section.AllowKeys({"latency"});
  return SecondsOf(section.Require("latency", "1s"));
}

double ParseObjective(const YamlValue& value) {
  const std::string text = value.Text();
  return value.Checked([&] { return ParseShare(text); });
}

}  // namespace foresail
