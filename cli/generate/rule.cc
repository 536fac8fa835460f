#include "cli/generate/rule.h"

#include <algorithm>
#include <set>

#include "cli/generate/printing.h"
#include "kubernetes/import/rules.h"
#include "kubernetes/read/autoscalers.h"
#include "remote_read/prometheus_source.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

constexpr const char* kUsualServer = "http://prometheus.monitoring:9090";

struct RuleFlags {
  std::string file;
  std::string prometheus_url;
  std::string config_file;
  std::string name_space = "default";
  std::optional<Duration> warm_up = kUsualWarmUp;
  bool offline = false;
};

// A rule file has one server.
std::string ServerFor(const std::string& given, std::span<const Autoscaler> autoscalers, Warnings& warnings) {
  std::set<std::string> named;
  for (const Autoscaler& autoscaler : autoscalers) {
    for (const ScaledMetric& metric : autoscaler.metrics) {
      const auto* query = std::get_if<QueryMetric>(&metric.source);
      if (query && !query->server.empty()) named.insert(query->server);
    }
  }
  if (named.size() > 1)
    warnings.Add("the queries go to {} servers today; check that one has all their series", named.size());
  if (!given.empty()) return given;
  return named.size() == 1 ? *named.begin() : kUsualServer;
}

std::vector<Yaml> GenerateRule(const RuleFlags& flags, Warnings& warnings) {
  const Duration warm_up = Within("--warm-up", *flags.warm_up, 0s, 1h);
  WithPlace("--namespace", [&] { CheckNamespace(flags.name_space); });
  ClientConfig client = flags.config_file.empty() ? ClientConfig{} : LoadServer(flags.config_file);
  if (!flags.prometheus_url.empty()) client.url = flags.prometheus_url;
  if (!flags.config_file.empty())
    warnings.Add("no login is copied; take the `prometheus` section from {}", flags.config_file);
  std::unique_ptr<SeriesSource> server;
  if (!client.url.empty()) server = WithPlace("--prometheus.url", [&] { return ConnectToPrometheus(client); });
  const AutoscalerFile file = ReadAutoscalers(flags.file == "-" ? "/dev/stdin" : flags.file, flags.name_space);
  for (const std::string& refusal : file.refusals) warnings.Add("{} (this object is left out)", refusal);
  Lookup lookup(flags.offline ? nullptr : server.get(), warnings);
  const Yaml::List rules = RulesFor(file.autoscalers, warm_up, lookup, warnings);
  if (rules.empty()) throw InputError(fmt::format("{}: nothing in it gives a rule, for the reasons above", flags.file));
  return {Yaml::Map{{"prometheus", Yaml::Map{{"url", ServerFor(client.url, file.autoscalers, warnings)}}},
                    {"groups", Yaml::List{Yaml::Map{{"name", "from-hpa"}, {"rules", rules}}}}}};
}

}  // namespace

Command RuleCommand() {
  const auto flags = std::make_shared<RuleFlags>();
  return {.name = "rule",
          .summary = "Turn today's HPAs and ScaledObjects into a rule file",
          .example = "foresail generate rule --from-hpa hpa.yml --prometheus.url http://localhost:9090 > foresail.yml",
          .flags = {{"--from-hpa", "FILE", &flags->file, "The HPAs or ScaledObjects, or - for standard input", true},
                    {"--prometheus.url", "URL", &flags->prometheus_url,
                     "The server to look metrics up in, and to write into the file"},
                    {"--config.file", "FILE", &flags->config_file,
                     "A rule file whose `prometheus` section says how to log in"},
                    {"--offline", "", &flags->offline,
                     "Ask Prometheus nothing, and guess each metric's series from its name"},
                    {"--namespace", "NAME", &flags->name_space, "For an autoscaler that names none"},
                    {"--warm-up", "DURATION", &flags->warm_up, "How long a ready pod's CPU use stays untypical"}},
          .run = Printing(flags, GenerateRule)};
}

}  // namespace foresail
