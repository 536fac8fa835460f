#include "cli/replay_rule.h"

#include <fmt/format.h>

#include "kubernetes/document.h"

namespace foresail {
namespace {

// The keys of one YAML map, each only if its flag was given.
struct GivenKeys {
  void Add(const char* key, const std::string& text) {
    if (!text.empty()) map.emplace_back(key, text);
  }
  void Add(const char* key, std::optional<Duration> span) { Add(key, span ? FormatDuration(*span) : ""); }
  template <typename Number>
  void Add(const char* key, std::optional<Number> number) {
    if (number) map.emplace_back(key, *number);
  }
  void Add(const char* key, const GivenKeys& section) {
    if (!section.map.empty()) map.emplace_back(key, section.map);
  }

  Yaml::Map map;
};

GivenKeys SloKeys(const SloFlags& flags) {
  GivenKeys keys;
  keys.Add("service_time", flags.service_time);
  keys.Add("latency", flags.latency);
  keys.Add("percentile", flags.percentile);
  keys.Add("concurrency", flags.concurrency);
  keys.Add("variation", flags.variation);
  return keys;
}

GivenKeys ScaleKeys(const ReplayOptions& options) {
  GivenKeys keys;
  keys.Add("target", options.target);
  keys.Add("capacity", options.capacity);
  keys.Add("slo", SloKeys(options.slo));
  keys.Add("objective", options.objective);
  keys.Add("startup", options.startup);
  keys.Add("delay", options.delay);
  keys.Add("min", options.min);
  keys.Add("max", options.max);
  keys.Add("bound", options.bound);
  keys.Add("hold", options.hold);
  keys.Add("headroom", options.headroom);
  keys.Add("cpu_backstop", options.cpu_backstop);
  return keys;
}

// A file's spacing or a long start-up may have changed these with no flag, so they go by what was used.
void AddRuleKeys(const ReplayOptions& options, const EngineSettings& used, const EngineSettings& before,
                 GivenKeys& keys) {
  if (used.step != before.step) keys.Add("step", FormatDuration(used.step));
  if (used.history != before.history) keys.Add("history", FormatDuration(used.history));
  // A rule's delay is longer than that of a file's replay.
  const Duration lead = used.policy->startup + options.delay.value_or(Policy{}.delay);
  const Duration horizon = StepsIn(std::max(used.horizon, lead), used.step) * used.step;
  if (horizon != before.horizon) keys.Add("horizon", FormatDuration(horizon));
  const SourceOptions& flags = options.source;
  keys.Add("model", flags.model);
  keys.Add("timezone", flags.timezone);
  if (!flags.holidays.empty())
    keys.map.emplace_back("holidays", Yaml::List(flags.holidays.begin(), flags.holidays.end()));
  keys.Add("scale", ScaleKeys(options));
}

}  // namespace

std::string RuleToCopy(const ReplayOptions& options, const ReplayInput& input) {
  const SourceOptions& from = options.source;
  const EngineSettings& used = input.settings.engine;
  GivenKeys keys;
  if (!from.config_file.empty()) {
    const Config config = LoadConfig(from.config_file);
    const RuleConfig& written = *std::ranges::find(config.rules, input.source.rule->name, &RuleConfig::name);
    AddRuleKeys(options, used, written.engine, keys);
    if (keys.map.empty()) return "# The rule ran as it is written, so there is nothing to change.\n";
    return "# Set these keys in the rule. A target, a capacity or an slo takes the place of any that it conflicts "
           "with.\n" +
           Yaml(keys.map).ToString();
  }
  keys.Add("name", "load");
  keys.Add("expr", from.expr.empty() ? "sum(rate(http_requests_total[2m]))" : from.expr);
  AddRuleKeys(options, used, {}, keys);
  const std::string url = from.prometheus_url.empty() ? "http://prometheus.monitoring:9090" : from.prometheus_url;
  const Yaml file = Yaml::Map{{"prometheus", Yaml::Map{{"url", url}}},
                              {"groups", Yaml::List{Yaml::Map{{"name", "replayed"}, {"rules", Yaml::List{keys.map}}}}}};
  std::string notes = "# Add `current` under scale: a query for the replicas that the workload is set to.\n";
  if (from.expr.empty()) notes += "# Set url to your Prometheus, and expr to the query for this file's load.\n";
  if (from.expr.empty() && !options.delay) {
    notes +=
        fmt::format("# Live, the load is about {0} old when the HPA acts. To simulate that, replay with --delay {0}.\n",
                    FormatDuration(Policy{}.delay));
  }
  return notes + file.ToString();
}

}  // namespace foresail
