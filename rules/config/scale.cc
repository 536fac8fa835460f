#include "rules/config/scale.h"

#include <cctype>

#include "engine/limits.h"
#include "promql/inspect.h"
#include "promql/load.h"
#include "rules/config/events.h"
#include "rules/config/sizing.h"
#include "rules/config/slo.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

std::vector<std::string> ParseLabelNames(const YamlValue& list) {
  std::vector<std::string> names = list.Texts();
  for (const std::string& name : names) {
    if (name.find_first_of(", ()") == std::string::npos) continue;
    list.Refuse(fmt::format("\"{}\" is not a label name; write a list, such as [namespace, deployment]", name));
  }
  return names;
}

KubernetesNames ParseNames(const YamlValue& section) {
  const auto text = [&](std::string_view key) -> std::string {
    const auto value = section.Find(key);
    if (value) section.Require("workload", "shop/web");
    return value ? value->Text() : "";
  };
  return {text("workload"), text("hpa"), text("scaled_object")};
}

WorkloadSettings ParseWorkload(const YamlValue& section) {
  const auto optional = [&](std::string_view key, int least, int most) -> std::optional<Setting> {
    const auto value = section.Find(key);
    if (!value) return std::nullopt;
    return ParseSetting(*value, [&](const YamlValue& number) { return number.WholeNumber(least, most); });
  };
  WorkloadSettings workload{.min = optional("min", 0, kMostReplicas),
                            .max = optional("max", 1, kMostReplicas),
                            .current = optional("current", 0, kMostReplicas),
                            .healthy = optional("healthy", 0, 1)};
  if (const auto percent = section.Find("cpu_backstop")) workload.cpu_backstop = percent->WholeNumber(0, 1'000'000);
  if (const auto ready = section.Find("ready")) workload.ready = ParseExpr(*ready);
  if (const auto ceiling = section.Find("ceiling")) {
    section.Require("ready", "kube_deployment_status_replicas_ready");
    workload.ceiling = ParseSetting(*ceiling, ParseLoad);
  }
  const double* min = workload.min ? std::get_if<double>(&*workload.min) : nullptr;
  const double* max = workload.max ? std::get_if<double>(&*workload.max) : nullptr;
  if (min && max && *min > *max) {
    section.Find("min")->Refuse(fmt::format("min {} is above max {}; lower min or raise max", *min, *max));
  }
  if (const auto labels = section.Find("match_on")) workload.match_on = ParseLabelNames(*labels);
  workload.names = ParseNames(section);
  return workload;
}

// One that is measured or queried keeps the default, for a series that has none.
void ParseStartup(const YamlValue& value, WorkloadSettings& workload, Policy& policy) {
  if (value.Is("auto")) {
    workload.measures_startup = true;
  } else if (value.NumberIfAny() || LooksLikeQuantity(value.Text())) {
    policy.startup = value.Span(0s, 24h);
  } else {
    workload.startup = ParseExpr(value);
  }
}

Policy ParsePolicy(const YamlValue& section, RuleConfig& rule) {
  Policy policy{.rate_window = DefaultRateWindow(rule)};
  if (const auto kind = section.Find("policy")) policy.kind = kind->OneOf(kPolicyKinds);
  if (const auto startup = section.Find("startup")) ParseStartup(*startup, *rule.scale, policy);
  if (const auto delay = section.Find("delay")) policy.delay = delay->Span(0s, 1h);
  policy.FitHoldToLead();
  policy.hold_is_set = section.Find("hold").has_value();
  if (const auto hold = section.Find("hold")) policy.hold = hold->Span(0s, 24h);
  if (const auto window = section.Find("rate_window")) policy.rate_window = window->Span(0s, 24h);
  if (const auto bound = section.Find("bound")) policy.bound = bound->OneOf(kBounds);
  if (const auto headroom = section.Find("headroom")) policy.headroom = headroom->Number(0, 4);
  if (const auto rise = section.Find("burst_rise")) policy.burst_rise = rise->Number(0.01, 10);
  if (const auto objective = section.Find("objective")) policy.objective = ParseObjective(*objective);

  WithPlace(section.Find("startup").value_or(section).Place(),
            [&] { CheckLead(policy, rule.engine, "set horizon to"); });
  return policy;
}

}  // namespace

// A recorded series hides its range, so assume the usual one. A plain gauge is whole once every pod has been scraped.
Duration DefaultRateWindow(const RuleConfig& rule) {
  return RateWindowOf(rule.expr).value_or(ReadsRecordedSeries(rule.expr) ? 5min : 4 * rule.interval);
}

Setting ParseSetting(const YamlValue& value, const std::function<double(const YamlValue&)>& parse_constant) {
  if (value.NumberIfAny()) return parse_constant(value);
  if (LooksLikeQuantity(value.Text())) {
    value.Refuse(fmt::format("{} cannot be {}; write PromQL, or a plain number without a unit, such as 0.5 for 500m",
                             value.key(), value.Text()));
  }
  constexpr std::array kNotMetrics{"true", "false", "yes", "no", "none", "unlimited", "auto"};
  if (std::find(kNotMetrics.begin(), kNotMetrics.end(), value.Text()) != kNotMetrics.end()) {
    value.Refuse(fmt::format("{} cannot be {}; write a number or PromQL, or leave it out", value.key(), value.Text()));
  }
  return ParseExpr(value);
}

void ParseScale(const YamlValue& section, std::optional<double> group_latency, std::span<const Event> shared_events,
                RuleConfig& rule) {
  section.AllowKeys({"policy",   "target",        "slo",          "startup", "delay", "bound",   "headroom",
                     "hold",     "burst_rise",    "rate_window",  "min",     "max",   "current", "healthy",
                     "match_on", "objective",     "capacity",     "events",  "ready", "ceiling", "workload",
                     "hpa",      "scaled_object", "cpu_backstop", "goal",    "search"});
  rule.scale = ParseWorkload(section);
  Policy& policy = rule.engine.policy.emplace(ParsePolicy(section, rule));
  if (const auto events = section.Find("events")) {
    const auto max = section.Find("max");
    policy.events =
        ParseEvents(*events, rule.engine.calendar.zone(), shared_events, max ? max->NumberIfAny() : std::nullopt);
  }
  ParseSizing(section, rule.engine.step, *rule.scale, policy);
  if (const auto slo = section.Find("slo")) rule.scale->slo = ParseSlo(*slo, group_latency, policy);
}

std::string ParseExpr(const YamlValue& value) {
  std::string expr = value.Text();
  expr.erase(expr.find_last_not_of(" \n") + 1);
  value.Checked([&] { CheckExpr(expr); });
  return expr;
}

bool LooksLikeQuantity(const std::string& text) {
  return std::isdigit(static_cast<unsigned char>(text.front())) && text.find_first_of("({*/+-^:_") == std::string::npos;
}

}  // namespace foresail
