#include "cli/replay_options.h"

#include <spdlog/spdlog.h>

#include "cli/replay_hpa.h"
#include "engine/limits.h"
#include "rules/config/config.h"
#include "scaling/queueing/notation.h"
#include "scaling/queueing/queue.h"
#include "series/error.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

constexpr const char* kHowToSize = "say how to size: --capacity N, --target N, or --service-time 200ms with --slo 1s";

void CheckSpan(std::string_view flag, std::optional<Duration> value, Duration least, Duration most) {
  if (!value || (*value >= least && *value <= most)) return;
  throw InputError(fmt::format("{}: it cannot be {}; write a duration from {} to {}", flag, FormatDuration(*value),
                               FormatDuration(least), FormatDuration(most)));
}

void CheckFlags(const ReplayOptions& options) {
  CheckRange("--target", options.target, 1e-12, 1e18);
  CheckRange("--capacity", options.capacity, 1e-12, 1e18);
  CheckRange("--min", options.min, 0, options.max.value_or(kMostReplicas));
  CheckRange("--max", options.max, 1, kMostReplicas);
  CheckRange("--headroom", options.headroom, 0, 4);
  CheckRange("--cpu-backstop", options.cpu_backstop, 0, 100);
  CheckSpan("--startup", options.startup, 0s, 12h);
  CheckSpan("--delay", options.delay, kTick, 1h);
  CheckSpan("--metrics-delay", options.metrics_delay, kTick, 1h);
  CheckSpan("--hold", options.hold, 0s, 24h);
}

Policy PolicyOf(const ReplayOptions& options, const std::optional<Policy>& rules, bool has_target) {
  Policy policy = rules.value_or(Policy{.delay = options.source.input.empty() ? Policy{}.delay : kTick});
  policy.startup = options.startup.value_or(policy.startup);
  policy.delay = options.delay.value_or(std::max(policy.delay, kTick));
  policy.headroom = options.headroom.value_or(policy.headroom);
  const bool has_other_sizing = options.target || options.slo.AnyGiven();
  policy.target_is_capacity = !has_other_sizing && (policy.target_is_capacity || (options.capacity && !has_target));
  if (has_other_sizing || options.capacity) policy.search.reset();
  if (options.target || options.capacity || !options.slo.service_time.empty()) policy.learns_service_time = false;
  if (!options.objective.empty()) {
    policy.objective = WithPlace("--objective", [&] { return ParseShare(options.objective); });
  }
  for (const Bound bound : kBounds) {
    if (NameOf(bound) == options.bound) policy.bound = bound;
  }
  policy.hold = options.hold.value_or(policy.hold);
  policy.hold_is_set = policy.hold_is_set || options.hold;
  policy.FitHoldToLead();
  if (policy.shared_latency && options.slo.latency.empty() && !options.target && !options.capacity) {
    throw InputError("the rule shares its group's goal, and replay takes each series alone; give it one with --slo");
  }
  policy.shared_latency.reset();
  return policy;
}

Workload WorkloadOf(const ReplayOptions& options, const Policy& policy, const std::optional<Workload>& rules) {
  Workload workload = rules.value_or(Workload{});
  workload.readings = {};
  if (options.capacity) workload.capacity = options.capacity;
  if (options.startup) workload.startup.reset();
  const SloFlags& flags = options.slo;
  const bool slo_flags = options.slo.AnyGiven();
  if (options.target && slo_flags) throw InputError(fmt::format("{}, but not both", kHowToSize));
  if (options.capacity && slo_flags)
    throw InputError("with an SLO, the capacity follows from the service time; remove --capacity, or the SLO's flags");
  if (options.target || policy.target_is_capacity) {
    workload.target = options.target ? *options.target : *workload.capacity;
    workload.slo.reset();
    if (workload.ceiling <= workload.target) workload.ceiling.reset();
  } else if (slo_flags || !rules) {
    if (!workload.slo && (flags.latency.empty() || flags.service_time.empty())) throw InputError(kHowToSize);
    workload.slo = flags.Override(workload.slo.value_or(Slo{}));
    workload.target = workload.slo->service.Saturation();
  }
  if (!workload.slo && workload.capacity && (options.target || options.capacity))
    CheckCapacity(workload.target, *workload.capacity);
  if (workload.slo && !IsAttainable(*workload.slo))
    throw InputError(DescribeUnattainable(*workload.slo) + "; raise it");
  workload.min = options.min.value_or(workload.min);
  workload.max = options.max.value_or(workload.max);
  if (workload.min > workload.max) {
    throw InputError(fmt::format("min {} is above max {}; give both --min and --max", workload.min, workload.max));
  }
  return workload;
}

// The simulated pods are as the whole history shows them. The engine learns that as it goes.
std::vector<LiveSample> WithWhatIsLearnt(const Policy& policy, const Source& source) {
  std::vector<LiveSample> samples = source.live;
  if (!policy.Learns()) return samples;
  Engine engine(source.settings);
  source.recording.Play(source.recording.begin(), source.recording.end(), engine);
  for (LiveSample& sample : samples) engine.Complete(sample);
  return samples;
}

std::map<Labels, Workload> WorkloadsOf(const ReplayOptions& options, const Policy& policy, const Source& source) {
  std::map<Labels, Workload> workloads;
  const std::vector<LiveSample> samples = WithWhatIsLearnt(policy, source);
  for (const Labels& labels : source.recording.labels()) {
    const auto live =
        std::find_if(samples.begin(), samples.end(), [&](const LiveSample& sample) { return sample.labels == labels; });
    const std::optional<Workload> rules = live == samples.end() ? std::nullopt : live->workload;
    if (source.settings.policy && !rules) {
      spdlog::warn("{} is left out, because {}", labels.ToString(),
                   live == samples.end() ? "it has no load now to join its settings to" : live->problem);
    } else {
      workloads[labels] = WorkloadOf(options, policy, rules);
    }
  }
  if (workloads.empty()) throw InputError("no series has its settings now; see `foresail check --live`");
  return workloads;
}

}  // namespace

std::vector<Flag> ReplayOptions::Flags() {
  std::vector<Flag> flags = source.Flags();
  flags.insert(flags.end(), {{"--target", "LOAD", &target, "The load that one replica should carry"},
                             {"--capacity", "LOAD", &capacity,
                              "The most that one can carry. Alone, it leaves the margin to Foresail"}});
  for (Flag& flag : slo.Flags()) flags.push_back(std::move(flag));
  flags.insert(
      flags.end(),
      {{"--objective", "SHARE", &objective, "The share of the load to serve in time (default: 0.99)"},
       {"--startup", "DURATION", &startup, "From asking for a pod until it serves (default: 2m)"},
       {"--delay", "DURATION", &delay, "How old the load is when the HPA acts (default: 1m, or 15s for a CSV)"},
       {"--min", "N", &min, "The fewest replicas (default: 1)"},
       {"--max", "N", &max, "The most"},
       {"--bound", "BOUND", &bound, "Size for this bound, in place of a priced margin", false, {"p50", "p90", "p99"}},
       {"--hold", "DURATION", &hold, "Keep a count this long, in place of a tuned hold"},
       {"--headroom", "SHARE", &headroom, "Spare capacity, such as 0.1"},
       {"--hpa", "FILE", &hpa, "Also run your HorizontalPodAutoscaler or ScaledObject"},
       {"--hpa-name", "[NAMESPACE/]NAME", &hpa_name, "Which, if the file has several and the rule does not tell"},
       {"--metrics-delay", "DURATION", &metrics_delay, "How old the pods' CPU is when an HPA reads it"},
       {"--cpu-backstop", "PERCENT", &cpu_backstop, "As for `generate`"},
       {"--test-from", "TIME", &test_from, "Start here, in Unix seconds or RFC 3339 (default: the last fifth)"}});
  return flags;
}

ReplayInput LoadReplayInput(const ReplayOptions& options) {
  CheckFlags(options);
  const Policy plain = PolicyOf(options, std::nullopt, false);
  if (options.source.config_file.empty()) WorkloadOf(options, plain, std::nullopt);
  ReplaySettings settings{.test_from = options.test_from,
                          .metrics_delay = *options.metrics_delay,
                          .cpu_backstop_percent = options.cpu_backstop};
  const std::vector<Autoscaler> autoscalers = ReadCandidates(options.hpa, options.hpa_name);

  SourceOptions from = options.source;
  from.default_horizon = std::max(from.default_horizon, plain.Lead());
  from.most_series = ReplaySettings::kMostSeries;
  from.to_replay = true;
  Source source = LoadSource(from);
  settings.engine = source.settings;
  const WorkloadSettings* scale = source.rule && source.rule->scale ? &*source.rule->scale : nullptr;
  const Policy& policy =
      settings.engine.policy.emplace(PolicyOf(options, source.settings.policy, scale && scale->target));
  CheckLead(policy, settings.engine, "give --horizon");
  settings.workloads = WorkloadsOf(options, policy, source);
  settings.own_hpas = OwnHpas(autoscalers, source, settings, !options.hpa_name.empty());
  if (scale && !options.cpu_backstop) settings.cpu_backstop_percent = scale->cpu_backstop;
  settings.reads_queue_length = scale && scale->slo && scale->slo->queue_length && !options.target && !options.capacity;
  return {std::move(source), std::move(settings)};
}

}  // namespace foresail
