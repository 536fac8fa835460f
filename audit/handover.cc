#include "audit/handover.h"

#include "audit/history.h"
#include "kubernetes/import/fleet_rule.h"
#include "kubernetes/import/rules.h"
#include "kubernetes/manifests/cpu_requests.h"
#include "kubernetes/manifests/keda.h"

namespace foresail::audit {
namespace {

using Map = Yaml::Map;

constexpr std::size_t kMostInRule = 50;  // Prometheus evaluates a shared rule's query whole.
constexpr std::array<std::string_view, 9> kKeysOfQueries{"expr",   "query", "current", "ready",       "ceiling",
                                                         "target", "min",   "max",     "queue_length"};

Map Named(const std::string& name, Map keys) {
  keys.emplace(keys.begin(), "name", name);
  return keys;
}

// One workload's rule. If it goes into a shared one, it still gives the workload's ScaledObject a fallback query that
// reads no other workload's series.
struct OwnRule {
  const Finding* finding;
  const ProposedRule* proposed;
  RuleConfig config;
  bool is_shared = false;
};

bool CanShare(const OwnRule& rule) {
  const auto* usage = std::get_if<ResourceUsage>(&rule.proposed->metric.source);
  const std::string& kind = rule.finding->target().kind.name;
  const EngineSettings& engine = rule.config.engine;
  return usage && usage->resource == Resource::kCpu && usage->container.empty() && rule.finding->has_usual_pods &&
         (kind == "Deployment" || kind == "StatefulSet") && SpecReplicasOf(rule.finding->target()) &&
         !rule.config.scale->cpu_backstop && engine.horizon == EngineSettings{}.horizon &&
         !engine.policy->hold_is_set && engine.policy->events.empty() && rule.config.scale->names.scaled_object.empty();
}

Map Share(std::span<OwnRule* const> rules, std::set<std::string>& taken) {
  const Finding& first = *rules.front()->finding;
  const std::string base = fmt::format("{}s-cpu{}", LabelOfKind(first.target().kind), first.goal ? "-with-goal" : "");
  const std::string name = TakeName(base, taken);
  std::vector<FleetMember> members;
  for (OwnRule* rule : rules) {
    const auto count = [](const std::optional<Setting>& bound) { return static_cast<int>(std::get<double>(*bound)); };
    members.push_back(
        {rule->finding->target(), count(rule->config.scale->min), count(rule->config.scale->max), rule->finding->goal});
    rule->config.name = name;
    rule->is_shared = true;
  }
  return Named(name, FleetRuleFor(members, rules.front()->config.engine.policy->rate_window));
}

// Each rule takes the name under which its counts will be exported.
Yaml::List ShareRules(std::span<OwnRule> rules, std::set<std::string>& taken) {
  std::map<std::tuple<std::string, bool, Duration>, std::vector<OwnRule*>> kinds;
  for (OwnRule& rule : rules) {
    if (CanShare(rule))
      kinds[{rule.finding->target().kind.name, rule.finding->goal.has_value(), rule.config.engine.policy->rate_window}]
          .push_back(&rule);
  }
  Yaml::List written;
  for (const auto& [kind, alike] : kinds) {
    for (std::span<OwnRule* const> left = alike; left.size() > 1;
         left = left.subspan(std::min(kMostInRule, left.size())))
      written.emplace_back(Share(left.first(std::min(kMostInRule, left.size())), taken));
  }
  for (const OwnRule& rule : rules) {
    if (!rule.is_shared) written.emplace_back(Named(rule.config.name, rule.proposed->keys));
  }
  return written;
}

std::vector<Yaml> ScaledObjects(std::span<const OwnRule> rules, const ClientConfig& client, SeriesSource& source,
                                Warnings& warnings) {
  Config config;
  for (const OwnRule& rule : rules) config.rules.push_back(rule.config);
  std::vector<AutoscalerPlan> plans =
      PlanAutoscalers(BindWorkloads(config, {}, source, warnings), std::nullopt, source, warnings);
  CheckCpuRequests(plans, WithoutRequest::kLeaveOut, source, warnings);
  return KedaManifests(plans, {}, client,
                       {.server = client.url, .server_flag = "--output.prometheus-url", .adopt_hpa = true}, warnings);
}

}  // namespace

std::map<std::string, std::string> HandoverFiles(std::span<const Finding* const> findings, const ClientConfig& client,
                                                 GentleSource& source, Warnings& warnings) {
  std::set<std::string> taken;
  std::vector<OwnRule> rules;
  for (const Finding* finding : findings) {
    for (const ProposedRule& rule : finding->rules)
      rules.push_back(
          {finding, &rule, Parsed({Named(NewName(finding->target(), rule.metric, taken), rule.keys)}).front()});
  }
  const auto keep_to_cluster = [&](Yaml& document) {
    if (source.cluster())
      document.Rewrite(kKeysOfQueries, [&](const std::string& query) { return WithMatcher(query, *source.cluster()); });
  };
  Yaml file = Map{{"prometheus", Map{{"url", client.url}}},
                  {"groups", Yaml::List{Map{{"name", "audit"}, {"rules", ShareRules(rules, taken)}}}}};
  keep_to_cluster(file);
  std::vector<Yaml> objects = ScaledObjects(rules, client, source, warnings);
  std::ranges::for_each(objects, keep_to_cluster);
  // What the search has found is kept on the volume.
  const Yaml values = Map{{"persistence", Map{{"enabled", true}}}, {"serviceMonitor", Map{{"enabled", true}}}};
  return {{kRuleFile, file.ToString()}, {kValuesFile, values.ToString()}, {kScaledObjectsFile, JoinDocuments(objects)}};
}

}  // namespace foresail::audit
