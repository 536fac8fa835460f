// What users write, and what we store.

#include "io/files.h"

#include <zlib.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "exporter/status/filter.h"
#include "inference/training/model_file.h"
#include "io/text.h"
#include "io/trace/trace.h"
#include "kubernetes/read/autoscalers.h"
#include "placement/shortage.h"
#include "placement/solve.h"
#include "promql/inspect.h"
#include "promql/lexer.h"
#include "promql/load.h"
#include "promql/local_expr.h"
#include "promql/terms.h"
#include "promql/total.h"
#include "rules/config/config.h"
#include "rules/config/placement.h"
#include "series/error.h"
#include "series/labels.h"
#include "tests/fuzz/targets.h"
#include "tests/support/scratch_folder.h"

namespace foresail::fuzz {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kModelVersionEnd = 12;
constexpr std::size_t kModelHeader = 16;

constexpr const char* kProblemFile = R"(objective: paper
machines: [&m {name: a, cpu: 8, memory: 16, cpu_used: 1}, {<<: *m, name: b}]
links: [{between: [a, b], bandwidth: 1e6, distance: 20}, {bandwidth: 5}]
instances:
  - {name: w, service: web, machine: a, cpu: 2, memory: 1, capacity: 3, up: 1, address: "10.0.0.1:80"}
  - {name: p, service: pay, machine: b, cpu: 1, memory: 1, cpu_utilisation: 0.5, address: "pay:80"}
classes:
  - {name: buy, weight: 0.9, load: 2, paths: [/buy], head_start: 1s,
     chain: [{service: web, work: 0.1, after: [pay]}, {service: pay, work: 0.2, bytes: 9, after: []}]}
haproxy: {entries: {desktop: ":8081"}, max_requests: 5, timeout: 5s}
)";

constexpr const char* kLiveProblemFile = R"(machines: {name: a, cpu: cores, memory: 1, match: {node: a}}
instances: {name: w, service: web, machine: a, cpu: 'sum(x{a="b"})', memory: 1, up: up}
classes: {name: buy, load: {rule: r, ahead: 1m, bound: p99}, chain: {service: web, work: 1}}
)";

constexpr const char* kRuleFile = R"(prometheus:
  url: https://127.0.0.1:1/base
  read: auto
  timeout: 10s
  basic_auth: {username: ops, password: word}
  http_headers: {X-Scope-OrgID: {values: [shop]}}
groups:
- name: shop
  interval: 15s
  slo: {latency: 210ms}
  rules:
  - &base
    name: requests
    expr: sum by (app) (rate(requests_total[1m]))
    record: app:requests:predicted
    inputs: {memory: memory_bytes}
    step: 1m
    horizon: 15m
    ahead: [5m]
    history: 2d
    exclude: [{from: 2026-11-27T00:00:00Z, to: 2026-11-28}]
    model: holt
    scale: {target: 50, min: 2, max: cap, current: replicas, match_on: [app], hold: 5m, bound: p90, headroom: 0.1,
            events: [{days: [mon], at: "23:30", for: 2h, timezone: Europe/Paris, min: 20},
                     {from: 2026-11-27 09:00, for: 1h, factor: 3}]}
  - {<<: *base, name: cart, record: cart, scale: {slo: {service_time: 50ms, concurrency: 2}}}
  - {name: pay, expr: b, scale: {policy: twin, slo: {latency: 1s, percentile: p99, service_time: 0.2}}}
)";

constexpr const char* kAutoscalers = R"(apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: shop}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 2
  maxReplicas: 9
  metrics:
  - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}}
  - {type: Pods, pods: {metric: {name: rps}, target: {type: AverageValue, averageValue: 500m}}}
  behavior: {scaleDown: {stabilizationWindowSeconds: 60, policies: [{type: Pods, value: 1, periodSeconds: 60}]}}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: mail}
spec:
  scaleTargetRef: {name: mail}
  triggers:
  - {type: prometheus, metadata: {serverAddress: "http://127.0.0.1:1", query: rate_of_a, threshold: "5"}}
  - {type: kafka, metadata: {consumerGroup: g, topic: t, lagThreshold: "10"}}
  - {type: cron, metadata: {timezone: Europe/Paris, start: 0 8 * * 1-5, end: "30 */6 * * mon,fri", desiredReplicas: "4"}}
)";

std::filesystem::path Save(const std::string& bytes) {
  static const ScratchFolder folder;
  return folder.Write("input", bytes);
}

bool AcceptsSelector(const std::string& text) {
  PassesWithout<InputError>([&] { Ensure(Tokenize(QuotePromql(text)).at(0).text == text, "quoting keeps any text"); });
  Ensure(RateWindowOf(text).value_or(0s) >= 0s && EchoOf(text) >= 0s, "no negative range");
  FeedsOf(text);
  CountTerms(text);
  CheckTotal(text);
  return PassesWithout<InputError>([&] {
    CheckExpr(text);
    IsLocalExpr(text);
    ParseLocalFormula(Tokenize(text));
  });
}

bool AcceptsDuration(const std::string& text) {
  Duration duration{};
  if (!PassesWithout<InputError>([&] { duration = ParseDuration(text); })) {
    return PassesWithout<InputError>(
        [&] { Ensure(std::abs(UnixSeconds(ParseTime(text))) <= 1e11, "a time that can be reckoned with"); });
  }
  Ensure(ParseDuration(FormatDuration(duration)) == duration, "a duration reads back as it is written");
  return true;
}

bool AcceptsRuleFile(const std::string& text) {
  for (const char* key : {"file", "placement"}) {
    if (Lowercase(text).find(key) != std::string::npos) return false;  // It must not open the machine's files.
  }
  return PassesWithout<InputError>([&] {
    for (const RuleConfig& rule : LoadConfig(Save(text)).rules) {
      Ensure(rule.scale.has_value() == rule.engine.policy.has_value(), "a policy exactly with `scale`");
      Ensure(rule.engine.horizon % rule.engine.step == 0s, "a horizon of whole steps");
    }
  });
}

// Both as a group's placement, which may have live figures, and for `place --input`.
bool AcceptsProblem(const std::string& text) {
  static const ScratchFolder folder;
  static const std::filesystem::path rule_file = folder.Write(
      "rules.yml",
      "prometheus: {url: 'http://127.0.0.1:1'}\ngroups: [{name: a, placement: p.yml, rules: [{name: r, expr: x}]}]");
  folder.Write("p.yml", text);
  const bool live =
      PassesWithout<InputError>([&] { Ensure(LoadConfig(rule_file).placements[0]->problem.has_load, "loads"); });
  const bool plain = PassesWithout<InputError>([&] {
    const placement::Problem problem = LoadProblem(Save(text)).problem;
    const std::vector<placement::Slot> slots = SlotsOf(problem);
    if (std::any_of(slots.begin(), slots.end(), [](const auto& slot) { return slot.candidates.empty(); })) return;
    placement::Search search(problem, 200, 1);
    RunDefaultSearch(search);
    const placement::Cost cost = placement::CostModel(problem).Evaluate(search.BestPlan());
    Ensure(cost.score < placement::Score{} && std::isfinite(cost.score.fit), "a finite cost");
    Ensure(DescribeShortages(problem, cost).empty() == (cost.score.excess == 0), "a shortage exactly if infeasible");
  });
  return live || plain;
}

bool AcceptsAutoscalers(const std::string& text) {
  return PassesWithout<InputError>(
      [&] { Ensure(!ReadAutoscalers(Save(text), "default").autoscalers.empty(), "some"); });
}

bool AcceptsFilter(const std::string& text) {
  static const RuleSnapshot rule{.config = std::make_shared<RuleConfig>(RuleConfig{.name = "requests"})};
  static const SeriesStatus series{.labels = {{"app", "web"}}};
  return Filter(text).Matches({rule, &series});
}

bool AcceptsTrace(const std::string& text) {
  return PassesWithout<InputError>([&] {
    const std::vector<Trace::Sample> samples = ReadTrace(Save(text), {.timezone = "Europe/Paris"}).samples;
    const auto out_of_order = [](const auto& a, const auto& b) { return a.time >= b.time; };
    Ensure(!samples.empty() && std::adjacent_find(samples.begin(), samples.end(), out_of_order) == samples.end(),
           "samples, in order");
    for (const Trace::Sample& sample : samples) Ensure(std::isfinite(sample.value), "finite values");
  });
}

bool AcceptsWholeModel(const std::string& bytes) {
  ModelFile file;
  if (!PassesWithout<InputError>([&] { file = DecodeModelFile(bytes); })) return false;
  Ensure(DecodeModelFile(EncodeModelFile(file)) == file, "a model reads back as it is written");
  return true;
}

// The checksum would stop nearly every mutation, so it is also tried mended.
bool AcceptsModel(const std::string& bytes) {
  if (bytes.size() < kModelHeader) return AcceptsWholeModel(bytes);
  const auto* body = reinterpret_cast<const Bytef*>(bytes.data()) + kModelHeader;
  const auto checksum =
      std::bit_cast<std::array<char, 4>>(static_cast<std::uint32_t>(crc32_z(0, body, bytes.size() - kModelHeader)));
  std::string mended = bytes;
  std::copy(checksum.begin(), checksum.end(), mended.begin() + kModelVersionEnd);
  return AcceptsWholeModel(bytes) || AcceptsWholeModel(mended);
}

}  // namespace

std::vector<Target> FileTargets() {
  return {
      {"selectors",
       AcceptsSelector,
       {R"(sum by (app) (rate(a_total{app=~"w.*", b!='\x41\u00e9', "c.d"!~`x`}[1m30s])) # note)",
        "max(increase(a[5m])) without (pod)", "avg_over_time((a / 2)[1h:5m] offset -1d) > bool 1e3"}},
      {"durations", AcceptsDuration, {"1y2w3d4h5m6s7ms", "2026-11-27T09:30:15.25+01:00", "1767571200.5"}},
      {"rule_files", AcceptsRuleFile, {kRuleFile}},
      {"autoscalers", AcceptsAutoscalers, {kAutoscalers}},
      {"filters", AcceptsFilter, {R"(load{app=~"w.*", rule!='x'} Warming)"}},
      {"problem_files", AcceptsProblem, {kProblemFile, kLiveProblemFile}},
      {"traces",
       AcceptsTrace,
       {"t,v\n1706706000,35.5\n1706706060,NaN\n1706706120,1.2e3\n",
        "\ufeffsep=;\r\nShop\r\nZeit;Last\r\n27.10.2024 02:30;1.200,5\r\n27.10.2024 02:30;7,5\r\n",
        ",date,time,v\n0,1/31/24,1:00 PM,\"1.5 K req/s\"\n1,1/31/24,1:01 PM,2 req/s\n",
        "31 Jan 2024 13:00:00.5 UTC|45%\n2024-01-31T14:01:00+01:00|7%\n",
        R"({"status":"success","data":{"resultType":"matrix","result":[{"metric":{"a":"b"},"values":[[1706706000,"1"],[1706706060,"2"]]}]}})"}},
      {"model_files",
       AcceptsModel,
       {EncodeModelFile({{.settings = {ModelKind::kHolt, 1min, 16, 0}, .steps = 9}, 1}),
        ReadFile(FORESAIL_SOURCE_DIR "/tests/inference/fixtures/v1.model", kLargestModelFile)}}};
}

}  // namespace foresail::fuzz
