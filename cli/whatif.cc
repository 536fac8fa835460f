#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/rule_flag.h"
#include "cli/slo_flags.h"
#include "cli/whatif/live_state.h"
#include "cli/whatif/report.h"
#include "scaling/queueing/notation.h"

namespace foresail {
namespace {

constexpr double kBudget = 2e10;  // A few seconds, for all series together.
constexpr double kMostRate = 1e12;

struct WhatifOptions {
  std::optional<double> rate;
  SloFlags slo;
  std::optional<double> target;
  std::optional<double> capacity;
  std::optional<int> replicas;
  std::optional<int> min;
  std::optional<int> max;
  std::optional<int> queue;
  std::string objective;
  std::optional<int> ready;
  std::optional<int> backlog;
  std::optional<Duration> startup;
  bool exponential = false;
  std::string config_file;
  std::string rule;
  std::optional<double> factor = 1;
  std::string solver = "formula";
  std::string format = "table";
};

void CheckRanges(const WhatifOptions& options) {
  CheckRange("--rate", options.rate, 0, kMostRate);
  CheckRange("--target", options.target, 1e-12, 1e18);
  CheckRange("--capacity", options.capacity, 1e-12, 1e18);
  CheckRange("--factor", options.factor, 0, 1e6);
  CheckRange("--replicas", options.replicas, 1, kMostReplicas);
  CheckRange("--min", options.min, 1, kMostReplicas);
  CheckRange("--max", options.max, 1, kMostReplicas);
  CheckRange("--queue", options.queue, 0, kMostStates);
  CheckRange("--ready", options.ready, 0, kMostReplicas);
  CheckRange("--backlog", options.backlog, 0, options.queue.value_or(1'000'000'000));
  if ((options.target || options.capacity) && options.slo.AnyGiven()) {
    throw InputError("--target and --capacity size without a service time or a goal; leave out one or the other");
  }
}

void CheckEnoughGiven(const WhatifOptions& options) {
  if (options.target || options.capacity) return;
  if (options.slo.service_time.empty()) {
    throw InputError(
        "give --service-time, such as 200ms: what one request takes with no queueing. Or size by --capacity or "
        "--target alone");
  }
  if (options.slo.latency.empty() && !options.replicas) {
    throw InputError("give --slo, such as 2s, to learn the replicas, or --replicas to learn the latency");
  }
}

void ApplyFlags(const WhatifOptions& options, Question& question) {
  question.load = options.rate.value_or(question.load) * *options.factor;
  question.slo = options.slo.Override(question.slo);
  if (options.slo.AnyGiven()) question.rating.reset();
  if (options.target || options.capacity) {
    Rating& rating = question.rating ? *question.rating : question.rating.emplace();
    if (options.target) rating.target = options.target;
    if (options.capacity) rating.capacity = options.capacity;
    CheckCapacity(rating.Target(), rating.Capacity());
  }
  if (!options.objective.empty()) {
    question.objective = WithPlace("--objective", [&] { return ParseShare(options.objective); });
  }
  question.replicas = options.replicas;
  question.min = options.min.value_or(question.min);
  question.max = options.max.value_or(question.max);
  question.places = options.queue;
  question.by_net = options.solver == "net";
  if (options.ready) question.ready = options.ready;
  if (options.backlog) question.backlog = options.backlog;
  if (options.startup) question.startup = question.shutdown = Seconds(*options.startup);
  question.exponential = options.exponential;
  question.transient_required = options.ready || options.backlog || options.startup || options.exponential;
}

int AskAboutRate(const WhatifOptions& options) {
  if (!options.rate || !options.rule.empty()) {
    throw InputError("give --rate, in requests a second, or --config.file F --rule NAME");
  }
  CheckEnoughGiven(options);
  Question question;
  ApplyFlags(options, question);
  Budget budget(kBudget);
  const Answer answer = AnswerQuestion(question, budget);
  options.format == "json" ? PrintAnswerAsJson(question, answer) : PrintAnswer(question, answer);
  return 0;
}

int AskAboutRule(const WhatifOptions& options) {
  const Config config = LoadConfig(options.config_file);
  const RuleConfig& rule = ChooseRule(config, options.config_file, options.rule);
  if (!rule.scale || (!rule.scale->slo && options.slo.AnyGiven()))
    WithPlace("rule " + rule.name + " has no slo", [&] { CheckEnoughGiven(options); });
  Overrides overrides{.has_goal = !options.slo.latency.empty() || options.target || options.capacity,
                      .apply = std::bind_front(ApplyFlags, options)};
  if (!options.slo.service_time.empty()) overrides.service_time = options.slo.Override({}).service.time;

  std::vector<Inquiry> inquiries = AskAboutLiveState(config, rule, overrides);
  Budget budget(kBudget);
  int code = 0;
  for (Inquiry& inquiry : inquiries) {
    try {
      if (inquiry.problem.empty()) inquiry.answer = AnswerQuestion(inquiry.question, budget);
    } catch (const InputError& error) {
      inquiry.problem = error.what();
    }
    if (inquiry.answer) continue;
    fmt::print(stderr, "foresail: rule {}: {}: {}\n", rule.name, inquiry.labels.ToString(), inquiry.problem);
    code = kExitBadInput;
  }
  options.format == "json" ? PrintInquiriesAsJson(inquiries) : PrintInquiries(inquiries);
  return code;
}

int Run(const WhatifOptions& options) {
  CheckRanges(options);
  return options.config_file.empty() ? AskAboutRate(options) : AskAboutRule(options);
}

}  // namespace

Command WhatifCommand() {
  const auto options = std::make_shared<WhatifOptions>();
  std::vector<Flag> flags = options->slo.Flags();
  flags.insert(flags.begin(), {"--rate", "N", &options->rate, "Requests a second"});
  flags.insert(
      flags.end(),
      {{"--target", "LOAD", &options->target, "In place of a goal: the load that one replica should carry"},
       {"--capacity", "LOAD", &options->capacity, "Or the most that one can (default: target / 0.7)"},
       {"--replicas", "N", &options->replicas, "Give the latency at this count"},
       {"--min", "N", &options->min, "The fewest replicas to answer with"},
       {"--max", "N", &options->max, "The most"},
       {"--queue", "N", &options->queue, "Places to wait in, past which requests are lost (default: no limit)"},
       {"--objective", "SHARE", &options->objective, "The share that must not be lost (default: 0.99)"},
       {"--ready", "N", &options->ready, "Also follow the way there, from this many pods"},
       {"--backlog", "N", &options->backlog, "And this many requests that wait"},
       {"--startup", "DURATION", &options->startup, "Until new pods serve (default: 2m) or spare ones go (at once)"},
       {"--exponential-startup", "", &options->exponential, "Each pod takes a random time with that mean"},
       {"--config.file", "FILE", &options->config_file, "Start from a rule's live state, which flags override"},
       {"--rule", "NAME", &options->rule, "Which rule"},
       {"--factor", "X", &options->factor, "Multiply the load"},
       {"--solver", "NAME", &options->solver, "How to find the steady state", false, {"formula", "net"}},
       FormatFlag(&options->format)});
  return {.name = "whatif",
          .summary = "Find the replicas for a load, or the latency at a count",
          .example =
              "foresail whatif --rate 50 --service-time 200ms --slo 2s\n"
              "  foresail whatif --config.file foresail.yml --rule requests --factor 2",
          .flags = flags,
          .run = [options] { return Run(*options); }};
}

}  // namespace foresail
