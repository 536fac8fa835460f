#include "audit/audit.h"

#include <unistd.h>

#include <filesystem>

#include "audit/handover.h"
#include "audit/report/report.h"
#include "cli/commands.h"
#include "cli/interruption.h"
#include "cli/output_file.h"
#include "cli/progress.h"
#include "cli/slo_flags.h"
#include "cli/table.h"
#include "kubernetes/read/autoscalers.h"
#include "remote_read/prometheus_source.h"
#include "rules/config/config.h"
#include "series/error.h"

namespace foresail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kNextSteps =
    R"(Wrote the files for {0} of the workloads. Check the rules, and run them in shadow (docs/start/shadow.md):
  foresail check --config.file {1} --live{2}
  helm upgrade --install foresail deploy/helm/foresail --namespace monitoring \
    --values {3} --set-file configFile={1} \
    --set image.repository=YOUR_IMAGE --set serviceMonitor.labels.release=YOUR_PROMETHEUS_RELEASE
After a week, hand the workloads in {4} over one by one (docs/start/hand-over.md).)";

struct Options {
  std::string prometheus_url;
  std::string config_file;
  audit::Scope scope;
  std::string hpa;
  std::optional<double> price;
  std::optional<int> concurrency = audit::Scope{}.concurrency;
  std::string report;
  std::string output;
  std::string url_in_cluster;
  bool unconfirmed = false;
  std::string format = "table";
};

ClientConfig ClientOf(const Options& options) {
  ClientConfig client = options.config_file.empty() ? ClientConfig{} : LoadServer(options.config_file);
  if (!options.prometheus_url.empty()) client.url = options.prometheus_url;
  if (client.url.empty())
    throw InputError("say which Prometheus to audit: --prometheus.url URL, or --config.file FILE");
  WithPlace("--prometheus.url", [&] { CheckUrl(client.url); });
  return client;
}

audit::Scope ScopeOf(const Options& options) {
  audit::Scope scope = options.scope;
  CheckRange("--concurrency", options.concurrency, 1, 32);
  scope.concurrency = *options.concurrency;
  for (const std::string& name : scope.name_spaces) WithPlace("--namespace", [&] { CheckNamespace(name); });
  if (options.hpa.empty()) return scope;
  AutoscalerFile file = ReadAutoscalers(options.hpa == "-" ? "/dev/stdin" : options.hpa,
                                        scope.name_spaces.size() == 1 ? scope.name_spaces.front() : "default");
  for (const std::string& refusal : file.refusals) spdlog::warn("{} (this object is left out)", refusal);
  scope.autoscalers = std::move(file.autoscalers);
  return scope;
}

// The files may have been edited since an earlier audit wrote them.
void PrepareOutput(const Options& options) {
  if (!options.url_in_cluster.empty()) WithPlace("--output.prometheus-url", [&] { CheckUrl(options.url_in_cluster); });
  if (options.output.empty()) return;
  std::error_code error;
  fs::create_directories(options.output, error);
  if (error)
    throw InputError(
        fmt::format("--output: {} cannot be made: {}; name another folder", options.output, error.message()));
  for (const char* name : {audit::kRuleFile, audit::kValuesFile, audit::kScaledObjectsFile}) {
    const fs::path file = fs::path(options.output) / name;
    if (fs::exists(file))
      throw InputError(fmt::format("--output: {} exists; remove it, or name another folder", file.string()));
    CheckOutputPath("--output", file, {options.report});
  }
}

void ShowProgress(std::size_t done, std::size_t all, Progress& log) {
  constexpr std::size_t kWidth = 30;
  if (all == 0) return;
  if (!isatty(STDERR_FILENO)) return log.Show("audit", static_cast<double>(done) / static_cast<double>(all));
  fmt::print(stderr, "\r[{:{}}] {} of {} workloads", std::string(kWidth * done / all, '#'), kWidth, done, all);
}

void PrintResults(const audit::Results& results, const audit::Price& price) {
  fmt::print("{}\n\n", fmt::join(Summary(results, price), "\n"));
  PrintTable(WorkloadTable(results, price));
  for (const audit::Finding& finding : results.findings) {
    fmt::print("\n{}/{} {}: {}\n", finding.target().name_space, finding.target().name, NameOf(finding.verdict),
               fmt::join(Sentences(finding), "\n  "));
  }
}

void WarnOfStrangers(const audit::Scope& scope, const audit::Results& results) {
  if (results.left_out > 0) return;
  for (const std::string& name : scope.name_spaces) {
    const auto name_space_of = [](const audit::Finding& finding) { return finding.target().name_space; };
    if (std::ranges::count(results.findings, name, name_space_of) == 0)
      spdlog::warn("--namespace: {} has no workload", name);
  }
  for (const Autoscaler& autoscaler : scope.autoscalers) {
    const bool is_in_scope =
        scope.name_spaces.empty() || std::ranges::count(scope.name_spaces, autoscaler.target.name_space) > 0;
    if (is_in_scope && std::ranges::count(results.findings, autoscaler.target, &audit::Finding::target) == 0)
      spdlog::warn("{}: kube-state-metrics shows no {}; check its namespace", autoscaler.place,
                   autoscaler.target.ToString());
  }
}

// Returns what to do next.
std::string WriteHandover(const Options& options, const audit::Results& results, ClientConfig client,
                          audit::GentleSource& source) {
  std::vector<const audit::Finding*> chosen;
  for (const audit::Finding& finding : results.findings) {
    if (finding.Gains() || (options.unconfirmed && finding.goal && finding.ReplicasToConfirm() > 0))
      chosen.push_back(&finding);
  }
  if (chosen.empty()) return "No workload gains, so nothing is written to --output.";
  Warnings warnings;
  const std::string audited = client.url;
  if (!options.url_in_cluster.empty()) client.url = options.url_in_cluster;
  client.url.erase(client.url.find_last_not_of('/') + 1);
  const auto path = [&](const std::string& name) { return (fs::path(options.output) / name).string(); };
  for (const auto& [name, text] : HandoverFiles(chosen, client, source, warnings)) WriteOutput(path(name), text);
  if (!options.config_file.empty()) {
    warnings.Add(
        "no login or header is copied; take the `prometheus` section from {}, and to pass flags such as --header, "
        "write the ScaledObjects with `foresail generate keda --adopt-hpa`",
        options.config_file);
  }
  if (std::ranges::any_of(chosen, [](const audit::Finding* finding) { return finding->goal.has_value(); })) {
    warnings.Add(
        "once it is followed, a rule with a goal runs its pods hotter until that goal breaks for a few minutes; "
        "remove `goal` to stay with what the history proves");
  }
  fmt::print(stderr, "{}", warnings.Text());
  return fmt::format(kNextSteps, chosen.size(), path(audit::kRuleFile),
                     options.url_in_cluster.empty() ? "" : " --prometheus.url " + audited, path(audit::kValuesFile),
                     path(audit::kScaledObjectsFile));
}

int AuditCluster(const Options& options) {
  CheckRange("--price-per-core", options.price, 0, 1e9);
  CheckOutputPath("--report", options.report, {options.config_file, options.hpa});
  const ClientConfig client = ClientOf(options);
  const audit::Scope scope = ScopeOf(options);
  PrepareOutput(options);

  const Interruption interruption;
  audit::GentleSource source(ConnectToPrometheus(client), interruption.token());
  Progress log;
  const audit::Results results = Audit(source, scope, interruption.token(),
                                       [&](std::size_t done, std::size_t all) { ShowProgress(done, all, log); });
  if (isatty(STDERR_FILENO)) fmt::print(stderr, "\r\033[K");
  WarnOfStrangers(scope, results);

  const audit::Price price{options.price.value_or(audit::Price::kUsual), options.price.has_value()};
  const bool is_json = options.format == "json";
  is_json ? fmt::print("{}\n", RenderJson(results, price)) : PrintResults(results, price);
  if (!options.report.empty())
    WriteOutput(options.report,
                RenderPage(results, price, client.url + (scope.cluster.empty() ? "" : ", " + scope.cluster)));
  if (interruption.token().stop_requested()) return Interruption::kExitCode;
  if (!options.output.empty())
    fmt::print(is_json ? stderr : stdout, "\n{}\n", WriteHandover(options, results, client, source));
  return 0;
}

}  // namespace

Command AuditCommand() {
  const auto options = std::make_shared<Options>();
  return {
      .name = "audit",
      .summary = "Find which of a cluster's workloads would gain, how much, and how far to trust that",
      .example = "foresail audit --prometheus.url http://localhost:9090 --report audit.html",
      .flags = {{"--prometheus.url", "URL", &options->prometheus_url,
                 "A Prometheus that has kube-state-metrics and cAdvisor"},
                {"--config.file", "FILE", &options->config_file,
                 "A file whose `prometheus` section says how to log in"},
                {"--namespace", "NAME", &options->scope.name_spaces, "Only this one; may be repeated"},
                {"--cluster", "NAME", &options->scope.cluster, "Which, if the store has several"},
                {"--hpa", "FILE", &options->hpa,
                 "HPAs and ScaledObjects, for what kube-state-metrics lacks; - is standard input"},
                {"--test-from", "TIME", &options->scope.test_from,
                 "Score from here, in Unix seconds or RFC 3339 (default: the last 1 to 3 days)"},
                {"--price-per-core", "MONEY", &options->price, "What a requested core costs for a month (default: 25)"},
                {"--concurrency", "N", &options->concurrency, "Workloads, and so queries, at a time"},
                {"--report", "OUT.html", &options->report, "Write a page to forward"},
                {"--output", "DIR", &options->output,
                 "Write rules, Helm values and ScaledObjects for the workloads that gain"},
                {"--output.prometheus-url", "URL", &options->url_in_cluster,
                 "Where pods find Prometheus, if not at the same URL"},
                {"--output.unconfirmed", "", &options->unconfirmed,
                 "Also for those that gain only if a search finds room"},
                FormatFlag(&options->format)},
      .run = [options] { return AuditCluster(*options); }};
}

}  // namespace foresail
