#include "cli/whatif/answer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cli/whatif/rated.h"
#include "scaling/queueing/bisect.h"
#include "scaling/queueing/net/deployment.h"
#include "scaling/queueing/notation.h"
#include "scaling/queueing/queue.h"
#include "scaling/queueing/sizing.h"

namespace foresail {
namespace {

constexpr int kNeighboursEachWay = 2;

// 100 requests of 290 ms fill 29 pods, even if rounding says that they leave a trace of one idle.
double PodsToKeepUp(double load, const Service& service) {
  return std::floor(load / service.Saturation() * (1 + 1e-14)) + 1;
}

AtCount Evaluate(const Question& question, double load, int replicas) {
  const Queue queue(load, question.slo.service, replicas);
  AtCount outcome{replicas, question.places ? queue.Steady(*question.places) : queue.Steady()};
  if (question.places) {
    outcome.latency = outcome.performance.response_time;
    outcome.lost = load > 0 ? 1 - outcome.performance.throughput / load : 0;
  } else if (replicas < PodsToKeepUp(load, question.slo.service)) {
    outcome.latency = outcome.performance.response_time = outcome.performance.jobs = INFINITY;
  } else {
    outcome.latency = queue.Latency(question.slo.percentile);
  }
  if (question.slo.latency > 0) {
    outcome.meets_goal = outcome.latency <= question.slo.latency && outcome.lost <= 1 - question.objective;
  }
  return outcome;
}

bool Meets(const Question& question, double load, int replicas) {
  return Evaluate(question, load, replicas).meets_goal == true;
}

std::optional<double> BreakingLoadOf(const Question& question, int replicas) {
  if (question.slo.latency == 0) return std::nullopt;
  if (!question.places) return BreakingLoad(replicas, question.slo);
  return Bisect(0, replicas * question.slo.service.Saturation() / question.objective,
                [&](double load) { return Meets(question, load, replicas); });
}

int Fewest(const Question& question) {
  if (!question.places) return FewestReplicas(question.load, question.slo);
  const auto too_few = [&](double pods) { return !Meets(question, question.load, static_cast<int>(std::ceil(pods))); };
  return std::min(kOutOfReach, static_cast<int>(std::lround(Bisect(0, kMostReplicas, too_few))) + 1);
}

int ChooseCount(const Question& question) {
  if (question.slo.latency > 0 && !IsAttainable(question.slo)) {
    throw InputError(DescribeUnattainable(question.slo) + "; raise --slo");
  }
  if (question.replicas) {
    const double needed = PodsToKeepUp(question.load, question.slo.service);
    if (question.places || *question.replicas >= needed) return *question.replicas;
    throw InputError(
        fmt::format("--replicas {} cannot keep up with {:g} requests a second, so the queue grows without end; at "
                    "least {:.0f} are needed, or limit the queue with --queue",
                    *question.replicas, question.load, needed));
  }
  const int fewest = std::max(Fewest(question), question.min);
  if (fewest <= question.max) return fewest;
  const std::string goal = FormatLatency(question.slo.latency);
  if (fewest == kOutOfReach) {
    throw InputError(
        fmt::format("the goal of {} is out of reach: it needs more than the limit of {} replicas; check "
                    "the rate and the service time",
                    goal, kMostReplicas));
  }
  throw InputError(
      fmt::format("the goal of {} is out of reach: it needs {} replicas, and max is {}; raise --max or --slo", goal,
                  fewest, question.max));
}

void CheckConsistent(const Question& question) {
  if (question.min > question.max) {
    throw InputError(fmt::format("min {} is above max {}; correct --min or --max", question.min, question.max));
  }
  if (question.rating && (question.places || question.by_net || question.transient_required)) {
    throw InputError(
        "--queue, --solver net, --ready, --backlog and --startup need a model of the requests; leave them out, or size "
        "by --service-time and --slo");
  }
  if (question.places && question.slo.percentile) {
    throw InputError("--queue: only the mean latency is known for a limited queue; leave out it or the percentile");
  }
  if (question.transient_required && !question.ready) {
    throw InputError("a backlog or a start-up needs --ready: how many pods serve now");
  }
  if (question.by_net && question.slo.service.variation != 1) {
    throw InputError("--solver net: its service time is exponential; leave it out, or give --variation 1");
  }
}

void AddTransient(const Question& question, Budget& budget, Answer& answer) {
  const int replicas = answer.chosen.replicas;
  const int ready = *question.ready;
  const double backlog = question.backlog.value_or(0);
  answer.rescaling = {.load = question.load,
                      .slo = question.slo,
                      .places = question.places,
                      .ready = ready,
                      .busy = question.busy,
                      .backlog = question.places ? std::min<double>(backlog, *question.places) : backlog,
                      .replicas = replicas,
                      .delay = replicas > ready ? question.startup : question.shutdown,
                      .exponential = question.exponential};
  try {
    answer.drain = SolveDrain(*answer.rescaling, budget);
  } catch (const NetTooLarge& error) {
    answer.why_no_drain = error.what();
    if (!question.transient_required) return;
    throw InputError(
        fmt::format("the answer is {} replicas, but not the way there: {}; leave out --ready, or ask about a shorter "
                    "--startup or a limited --queue",
                    replicas, error.what()));
  }
}

}  // namespace

Answer AnswerQuestion(const Question& question, Budget& budget) {
  CheckConsistent(question);
  const int count = question.rating ? ChooseRatedCount(question) : ChooseCount(question);
  Answer answer;
  for (int n = std::max(1, count - kNeighboursEachWay); n <= std::min(kMostReplicas, count + kNeighboursEachWay); ++n) {
    AtCount& outcome = answer.neighbours.emplace_back(question.rating ? EvaluateRated(question, n)
                                                                      : Evaluate(question, question.load, n));
    if (!question.rating) outcome.breaking_load = BreakingLoadOf(question, n);
    if (n == count) answer.chosen = outcome;
  }
  if (question.by_net) {
    try {
      answer.chosen.performance = SolveSteady(question.load, question.slo.service, count, question.places, budget);
    } catch (const NetTooLarge& error) {
      throw InputError(fmt::format("--solver net: {}; leave it out to use the closed form", error.what()));
    }
  }
  if (question.ready && !question.rating) AddTransient(question, budget, answer);
  return answer;
}

}  // namespace foresail
