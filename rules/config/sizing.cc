#include "rules/config/sizing.h"

#include "promql/load.h"
#include "rules/config/scale.h"
#include "scaling/queueing/notation.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

void CheckWhichKeys(const YamlValue& section) {
  const auto slo = section.Find("slo");
  const auto target = section.Find("target");
  const auto capacity = section.Find("capacity");
  if (slo && target) slo->Refuse("target and slo both say how to size; remove one of them");
  if (!slo && !target && !capacity) {
    section.Refuse(
        "scale needs capacity, target or slo; add `capacity: auto`, `capacity: 70`, `target: 50`, or `slo: {latency: "
        "1s, service_time: 200ms}`");
  }
  if (slo && capacity) capacity->Refuse("with an slo, the capacity follows from service_time; remove capacity");
  if (const auto goal = section.Find("goal"); goal && slo)
    goal->Refuse("an slo is a goal of its own; remove goal, or write `capacity: auto` in place of slo");
  const bool is_auto = capacity && capacity->Is("auto");
  if (is_auto && target) target->Refuse("with `capacity: auto`, Foresail chooses the margin; remove target");
  if (const auto search = section.Find("search"); search && !is_auto)
    search->Refuse("search bounds a capacity that is learnt; write `capacity: auto`, or remove search");
  if (is_auto || section.Find("goal")) section.Require("ready", "kube_deployment_status_replicas_ready");
}

void CheckCapacity(const YamlValue& section, const YamlValue& capacity) {
  const std::optional<double> number = capacity.NumberIfAny();
  if (!number) return;
  const auto target = section.Find("target");
  if (target && number < target->NumberIfAny())
    capacity.Refuse("capacity is below target; write the load at which one replica is saturated");
  const auto ceiling = section.Find("ceiling");
  if (!target && ceiling && ceiling->NumberIfAny() && ceiling->NumberIfAny() <= number)
    capacity.Refuse("capacity is not below ceiling, so a load that is pinned would never ask for more; lower capacity");
}

// A duration is in seconds, and a percentage is a share.
double ParseLimit(const YamlValue& value) {
  const std::string text = value.Text();
  double limit = 0;
  if (const std::optional<double> number = value.NumberIfAny()) {
    limit = *number;
  } else if (text.ends_with('%')) {
    limit = YAML::Node(text.substr(0, text.size() - 1)).as<double>(0) / 100;
  } else if (text.ends_with('s') || text.ends_with('m') || text.ends_with('h')) {
    limit = value.Checked([&] { return ParseLatency(text); });
    if (text.ends_with('m') && limit > Seconds(1h))
      value.Refuse(fmt::format("below {0} could be thousandths or minutes; write {0}s, or {1}s", text, limit));
  }
  if (limit > 0 && limit <= 1e18) return limit;
  value.Refuse(fmt::format("below cannot be {}; write a number above 0, a duration such as 300ms, or 1%", text));
}

void ParseGoal(const YamlValue& section, WorkloadSettings& workload, Policy& policy) {
  section.AllowKeys({"query", "below"});
  workload.goal = ParseExpr(section.Require("query", "PromQL for a latency, an error ratio or the like"));
  const Duration window = RateWindowOf(*workload.goal).value_or(policy.rate_window);
  policy.goal = {ParseLimit(section.Require("below", "300ms")), std::clamp<Duration>(window, 1s, kLongestEcho)};
}

SearchSettings ParseSearch(const std::optional<YamlValue>& section, const WorkloadSettings& workload, Duration step) {
  SearchSettings search;
  if (workload.cpu_backstop > 0)
    search.share_of_ceiling = std::min(search.share_of_ceiling, *workload.cpu_backstop / 100.0);
  if (!section) return search;
  section->AllowKeys({"min", "max", "every"});
  if (const auto min = section->Find("min")) search.min = ParseLoad(*min);
  if (const auto max = section->Find("max")) search.max = ParseLoad(*max);
  if (const auto every = section->Find("every")) search.every = every->Span(4 * step, 24h);
  if (search.min > search.max)
    section->Find("min")->Refuse(fmt::format("min {} is above max {}; lower min or raise max", search.min, search.max));
  return search;
}

}  // namespace

double ParseLoad(const YamlValue& value) {
  if (value.NumberIfAny().value_or(1) <= 0) {
    value.Refuse(fmt::format("{} cannot be {}; write the load that one replica {} carry, above 0", value.key(),
                             value.Text(), value.key() == "target" ? "should" : "can"));
  }
  return value.Number(1e-12, 1e18);
}

void ParseSizing(const YamlValue& section, Duration step, WorkloadSettings& workload, Policy& policy) {
  CheckWhichKeys(section);
  if (const auto target = section.Find("target")) workload.target = ParseSetting(*target, ParseLoad);
  if (const auto goal = section.Find("goal")) ParseGoal(*goal, workload, policy);
  const auto capacity = section.Find("capacity");
  if (!capacity) return;
  policy.target_is_capacity = !workload.target;
  if (capacity->Is("auto")) {
    policy.search = ParseSearch(section.Find("search"), workload, step);
  } else {
    workload.capacity = ParseSetting(*capacity, ParseLoad);
    CheckCapacity(section, *capacity);
  }
}

}  // namespace foresail
