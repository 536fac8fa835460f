#include <fmt/format.h>
#include <re2/re2.h>

#include "cli/commands.h"
#include "cli/generate/printing.h"
#include "cli/generate/rule.h"
#include "cli/group_flag.h"
#include "exporter/agent/haproxy_config.h"
#include "io/address.h"
#include "kubernetes/manifests/cpu_requests.h"
#include "kubernetes/manifests/hpa.h"
#include "kubernetes/manifests/keda.h"
#include "kubernetes/manifests/present_hpas.h"
#include "kubernetes/manifests/prometheus.h"
#include "remote_read/prometheus_source.h"
#include "series/error.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

std::string NamespaceOrEmpty(std::string_view flag, const std::string& text) {
  return text.empty() ? text : WithPlace(std::string(flag), [&] { return CheckNamespace(text); });
}

std::map<std::string, std::string> ParsePairs(std::string_view flag, const std::vector<std::string>& texts) {
  std::map<std::string, std::string> pairs;
  for (const std::string& text : texts) {
    std::string name;
    std::string value;
    if (!RE2::FullMatch(text, R"(([\w./-]+)=([ -~]*))", &name, &value)) {
      throw InputError(fmt::format("{} cannot be {}; write NAME=VALUE", flag, QuotePromql(text)));
    }
    pairs[name] = value;
  }
  return pairs;
}

std::map<ScaleTarget, std::string> ParseHpaNames(const std::vector<std::string>& texts, const WorkloadKind& kind) {
  std::map<ScaleTarget, std::string> names;
  for (const std::string& text : texts) {
    const std::size_t equals = text.rfind('=');
    if (equals == std::string::npos) {
      throw InputError(fmt::format("{} names no workload; write it as in shop/web=web-hpa", QuotePromql(text)));
    }
    names[ParseWorkload(text.substr(0, equals), kind).target] = CheckObjectName(text.substr(equals + 1));
  }
  return names;
}

// An autoscaler that lacked one of its workload's rules would ask for too few.
void AddRulesOfSameWorkloads(const Config& config, std::vector<std::string>& names) {
  const auto is_named = [&](const RuleConfig& rule) { return std::ranges::count(names, rule.name) > 0; };
  for (const RuleConfig& rule : config.rules) {
    const auto is_named_sibling = [&](const RuleConfig& other) {
      return is_named(other) && ScaleOneWorkload(rule, other);
    };
    if (!is_named(rule) && std::ranges::any_of(config.rules, is_named_sibling)) names.push_back(rule.name);
  }
}

class NoServer : public SeriesSource {
 public:
  std::vector<GridSeries> Read(const Query& /*query*/, const std::stop_token& /*stop*/) override {
    throw ReadError(ReadError::Kind::kUnreachable, "--offline is given");
  }
};

// What `keda` and `hpa` share.
struct AutoscalerFlags {
  std::string config_file;
  std::string lookup_url;
  WorkloadOptions finding;
  std::vector<std::string> workloads;
  std::vector<std::string> hpa_names;
  std::string kind = WorkloadKind{}.name;
  std::optional<int> cpu_backstop;
  std::optional<Duration> scale_down_window = ShippedHpa{}.scale_down_window;
  std::optional<Duration> max_age;
  bool cluster_tolerance = false;
  bool offline = false;

  std::vector<Flag> DescribeWith(std::initializer_list<Flag> more) {
    std::vector<Flag> flags{
        ConfigFlag(&config_file),
        {"--rule", "NAME", &finding.rules, "Only this rule, and others with its `workload`; may be repeated"},
        {"--workload", "[KIND/]NAMESPACE/NAME", &workloads,
         "What the rules scale; may be repeated. By default their `workload` or text tells, or else their live series"},
        {"--name-label", "LABEL", &finding.name_label, "The label that names a series' workload, if not a usual one"},
        {"--namespace-label", "LABEL", &finding.namespace_label, "Likewise for its namespace"},
        {"--namespace", "NAME", &finding.name_space, "The namespace where no label tells"},
        {"--kind", "KIND", &kind, "The kind where no label tells"},
        {"--hpa-name", "WORKLOAD=NAME", &hpa_names,
         "A workload's HPA, if not its rule's `hpa` or its own name; may be repeated"},
        {"--cpu-backstop", "PERCENT", &cpu_backstop,
         "Also scale up above this CPU utilisation, or with 0 never (default: 90, or from the slo)"},
        {"--scale-down-window", "DURATION", &scale_down_window, "The autoscaler's own wait, on top of the hold"},
        {"--max-age", "DURATION", &max_age, "How long a recommendation is followed; by default 2 intervals plus 1m"},
        {"--cluster-tolerance", "", &cluster_tolerance, "Leave out `tolerance`: for Kubernetes before 1.33, KEDA 2.17"},
        {"--lookup.url", "URL", &lookup_url,
         "Ask Prometheus at this address, such as a port-forward, and not the rule file's"},
        {"--offline", "", &offline, "Ask Prometheus nothing, and take it that every container has a CPU request"}};
    flags.insert(flags.end(), more);
    return flags;
  }

  ShippedHpa Settings() const {
    return {.scale_down_window = Within("--scale-down-window", *scale_down_window, 0s, 1h),
            .zero_tolerance = !cluster_tolerance};
  }

  std::vector<AutoscalerPlan> Plan(const Config& config, Warnings& warnings) const {
    if (cpu_backstop.value_or(0) < 0)
      throw InputError("--cpu-backstop cannot be negative; write a percentage, or 0 for none");
    if (max_age) Within("--max-age", *max_age, 1s, 24h);
    WorkloadOptions options = finding;
    AddRulesOfSameWorkloads(config, options.rules);
    options.name_space = NamespaceOrEmpty("--namespace", finding.name_space);
    options.kind = WithPlace("--kind", [&] { return ParseKind(kind); });
    for (const std::string& workload : workloads) {
      options.workloads.push_back(WithPlace("--workload", [&] { return ParseWorkload(workload, options.kind); }));
    }
    ClientConfig client = config.prometheus;
    if (!lookup_url.empty()) {
      WithPlace("--lookup.url", [&] { CheckUrl(lookup_url); });
      client.url = lookup_url;
    }
    const std::unique_ptr<SeriesSource> source = offline ? std::make_unique<NoServer>() : ConnectToPrometheus(client);
    auto autoscalers = PlanAutoscalers(BindWorkloads(config, options, *source, warnings), max_age, *source, warnings);
    if (!offline) LookUpHpaNames(autoscalers, *source, warnings);
    WithPlace("--hpa-name", [&] { NameHpas(ParseHpaNames(hpa_names, options.kind), autoscalers); });
    for (AutoscalerPlan& one : autoscalers) one.cpu_backstop_percent = cpu_backstop.value_or(one.cpu_backstop_percent);
    const WithoutRequest action = cpu_backstop ? WithoutRequest::kKeep : WithoutRequest::kLeaveOut;
    if (!offline) CheckCpuRequests(autoscalers, action, *source, warnings);
    return autoscalers;
  }
};

struct KedaFlags : AutoscalerFlags {
  KedaOptions keda;
  std::vector<std::string> headers;
  std::string auth_modes;
};

std::vector<std::string> ParseAuthModes(const KedaFlags& flags) {
  if (flags.auth_modes.empty()) return {};
  if (flags.keda.authentication.empty()) {
    throw InputError(
        "--auth-modes says what your own TriggerAuthentication holds; name that with --trigger-authentication");
  }
  if (RE2::FullMatch(flags.auth_modes, "(basic|bearer|custom|tls)(,(basic|bearer|custom|tls))*"))
    return {flags.auth_modes};
  throw InputError(fmt::format("--auth-modes cannot be {}; write basic, bearer, custom or tls, or several with commas",
                               QuotePromql(flags.auth_modes)));
}

std::vector<Yaml> GenerateKeda(const KedaFlags& flags, Warnings& warnings) {
  const ShippedHpa hpa = flags.Settings();
  const Config config = LoadConfig(flags.config_file);
  KedaOptions keda = flags.keda;
  if (!flags.hpa_names.empty() && !keda.adopt_hpa) {
    throw InputError("--hpa-name: KEDA names its own HPA; to take over the one that exists, add --adopt-hpa");
  }
  if (keda.server.empty()) keda.server = config.prometheus.url;
  WithPlace("--prometheus.url", [&] { CheckUrl(keda.server); });
  keda.server.erase(keda.server.find_last_not_of('/') + 1);  // KEDA appends a path as it is.
  if (!keda.authentication.empty())
    WithPlace("--trigger-authentication", [&] { CheckObjectName(keda.authentication); });
  keda.headers = ParsePairs("--header", flags.headers);
  keda.auth_modes = ParseAuthModes(flags);
  return KedaManifests(flags.Plan(config, warnings), hpa, config.prometheus, keda, warnings);
}

Command KedaCommand() {
  const auto flags = std::make_shared<KedaFlags>();
  return {
      .name = "keda",
      .summary = "Write a ScaledObject for each workload, for KEDA 2.17 or later",
      .example = "foresail generate keda --config.file foresail.yml | kubectl apply -f -",
      .flags = flags->DescribeWith(
          {{"--prometheus.url", "URL", &flags->keda.server, "Where KEDA finds Prometheus, if not as in the file"},
           {"--header", "NAME=VALUE", &flags->headers, "A header for Prometheus that is no secret; may be repeated"},
           {"--trigger-authentication", "NAME", &flags->keda.authentication, "Use this one, and write none"},
           {"--auth-modes", "MODES", &flags->auth_modes,
            "What that one holds, unless a pod identity: basic,tls and the like"},
           {"--adopt-hpa", "", &flags->keda.adopt_hpa, "Take over the workload's HPA, with no gap"}}),
      .run = Printing(flags, GenerateKeda)};
}

struct HpaFlags : AutoscalerFlags {
  std::string format = "manifests";
  std::string adapter_namespace;
};

std::vector<Yaml> GenerateHpa(const HpaFlags& flags, Warnings& warnings) {
  const ShippedHpa hpa = flags.Settings();
  const std::string adapter_namespace = NamespaceOrEmpty("--adapter-namespace", flags.adapter_namespace);
  const std::vector<AutoscalerPlan> autoscalers = flags.Plan(LoadConfig(flags.config_file), warnings);
  if (flags.format == "adapter-values") return {AdapterValues(autoscalers)};
  return HpaManifests(autoscalers, hpa, adapter_namespace, warnings);
}

Command HpaCommand() {
  const auto flags = std::make_shared<HpaFlags>();
  return {
      .name = "hpa",
      .summary = "Write an HPA for each workload, and the rules for prometheus-adapter",
      .example = "foresail generate hpa --config.file foresail.yml --adapter-namespace monitoring | kubectl apply -f -",
      .flags = flags->DescribeWith(
          {{"--adapter-namespace", "NAME", &flags->adapter_namespace, "Where the ConfigMap of rules goes"},
           {"--format",
            "FORMAT",
            &flags->format,
            "Or only the rules, as values for the adapter's Helm chart",
            false,
            {"manifests", "adapter-values"}}}),
      .run = Printing(flags, GenerateHpa)};
}

struct PrometheusFlags {
  std::string config_file;
  std::string format = "config";
  Installation installation;
  std::vector<std::string> labels;
};

std::vector<Yaml> GeneratePrometheus(const PrometheusFlags& flags, Warnings& /*warnings*/) {
  const Config config = LoadConfig(flags.config_file);
  const Installation& installation = flags.installation;
  WithPlace("--namespace", [&] { CheckNamespace(installation.name_space); });
  WithPlace("--service", [&] { CheckObjectName(installation.service); });
  for (const std::string& address : installation.addresses) {
    if (!ParseAddress(address).value_or(Address{}).host.empty()) continue;
    throw InputError(fmt::format("--address cannot be {}; write HOST:PORT", QuotePromql(address)));
  }
  if (flags.format == "service-monitor")
    return {ServiceMonitor(config, installation, ParsePairs("--label", flags.labels))};
  if (flags.format == "remote-read-patch") return {RemoteReadPatch(installation)};
  return {PrometheusConfig(config, installation)};
}

Command PrometheusCommand() {
  const auto flags = std::make_shared<PrometheusFlags>();
  Installation& installation = flags->installation;
  return {
      .name = "prometheus",
      .summary = "Write what Prometheus needs to scrape Foresail and to read its forecasts",
      .example = "foresail generate prometheus --config.file foresail.yml --namespace monitoring",
      .flags = {ConfigFlag(&flags->config_file),
                {"--format",
                 "FORMAT",
                 &flags->format,
                 "Part of prometheus.yml, or one of the two for the operator",
                 false,
                 {"config", "service-monitor", "remote-read-patch"}},
                {"--namespace", "NAME", &installation.name_space, "Where Foresail runs"},
                {"--service", "NAME", &installation.service, "Its Service"},
                {"--address", "HOST:PORT", &installation.addresses, "A replica outside Kubernetes; may be repeated"},
                {"--label", "NAME=VALUE", &flags->labels, "A label for the ServiceMonitor; may be repeated"}},
      .run = Printing(flags, GeneratePrometheus)};
}

struct HaproxyFlags {
  std::string config_file;
  std::string group;
};

int GenerateHaproxy(const HaproxyFlags& flags) {
  const Config config = LoadConfig(flags.config_file);
  const PlacementConfig& placement = ChoosePlacement(config, flags.config_file, flags.group);
  if (!placement.routing) {
    throw InputError(fmt::format(
        "{}: the placement of {} has no haproxy; add one, such as `haproxy: {{entries: {{desktop: ':8081'}}}}`",
        flags.config_file, placement.group));
  }
  std::vector<std::string> warnings;
  fmt::print("{}", HaproxyConfig(placement, warnings));
  for (const std::string& warning : warnings) fmt::print(stderr, "warning: {}\n", warning);
  return 0;
}

Command HaproxyCommand() {
  const auto flags = std::make_shared<HaproxyFlags>();
  return {.name = "haproxy",
          .summary = "Write an haproxy.cfg that queues requests by priority, and routes them by a placement's weights",
          .example = "foresail generate haproxy --config.file foresail.yml > haproxy.cfg",
          .flags = {ConfigFlag(&flags->config_file), GroupFlag(&flags->group)},
          .run = [flags] { return GenerateHaproxy(*flags); }};
}

}  // namespace

Command GenerateCommand() {
  return {.name = "generate",
          .summary = "Write manifests and configuration from a rule file, or a rule file from autoscalers",
          .example = "foresail generate keda --config.file foresail.yml | kubectl apply -f -",
          .subcommands = {KedaCommand(), HpaCommand(), PrometheusCommand(), HaproxyCommand(), RuleCommand()}};
}

}  // namespace foresail
