#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "scaling/queueing/net/deployment.h"
#include "scaling/queueing/net/drain.h"
#include "scaling/queueing/net/transient.h"
#include "scaling/queueing/queue.h"
#include "scaling/queueing/twin.h"

namespace foresail {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using enum Transition::Kind;

class Net : public testing::Test {
 protected:
  MarkovChain Chain(const PetriNet& net, const Marking& start) {
    return Explore(net, std::array{WeightedMarking{start}}, budget_);
  }

  Budget budget_{1e10};
};

TEST_F(Net, ImmediateTransitionsCompeteByPriorityAndThenByWeight) {
  const PetriNet net{{{kSingleServer, {{0}}, {{1}}, 8},
                      {kImmediate, {{1}}, {{4}}, 100, 0},
                      {kImmediate, {{1}}, {{2}}, 1, 1},
                      {kImmediate, {{1}}, {{3}}, 3, 1}}};
  const MarkovChain chain = Chain(net, {1});
  EXPECT_THAT(chain.states, ElementsAre(Marking{0, 0, 0, 1}, Marking{0, 0, 1}, Marking{1}));
  EXPECT_THAT(SteadyState(chain), ElementsAre(DoubleNear(0.75, 1e-12), DoubleNear(0.25, 1e-12), DoubleNear(0, 1e-12)));
}

TEST_F(Net, AnInfiniteServerDecaysExponentiallyAndASingleOneLinearly) {
  const auto left_after_two_seconds = [&](Transition::Kind kind) {
    Transient transient(Chain({{{kind, {{0, 2}}, {}, 0.5}}}, {2000}));
    for (const double seconds : {0.0, 0.5, 1.5}) transient.Advance(seconds, budget_);
    return transient.Expect([](const Marking& marking) { return marking[0]; });
  };
  EXPECT_NEAR(left_after_two_seconds(kInfiniteServer), 2000 / std::exp(1), 0.01);
  EXPECT_NEAR(left_after_two_seconds(kSingleServer), 1998, 0.01);
}

TEST_F(Net, SteadyStateAgreesWithTheClosedForm) {
  for (const int replicas : {1, 7, 400}) {
    for (const std::optional<int> places : std::vector<std::optional<int>>{0, 1, 2, 30, 2000, std::nullopt}) {
      for (const double utilisation : {0.05, 0.9, 1.0, 3.0}) {
        if (!places && utilisation >= 1) continue;
        SCOPED_TRACE(testing::Message() << replicas << " pods at " << utilisation << ", " << places.value_or(-1));
        const Service service{0.2, replicas == 7 ? 3 : 1};
        const double load = utilisation * replicas * service.Saturation();
        const Queue queue(load, service, replicas);
        const Performance want = places ? queue.Steady(*places) : queue.Steady();
        const Performance got = SolveSteady(load, service, replicas, places, budget_);
        EXPECT_NEAR(got.response_time / want.response_time, 1, 1e-7);
        EXPECT_NEAR(got.jobs / want.jobs, 1, 1e-7);
        EXPECT_NEAR(got.throughput / want.throughput, 1, 1e-7);
        EXPECT_NEAR(got.utilisation / want.utilisation, 1, 1e-7);
      }
    }
  }
}

// What requests that arrive at each tenth of a second would meet, over many runs.
struct Simulated {
  static constexpr double kTick = 0.1;
  std::vector<double> waiting, response, late;
};

struct Worker {
  double free;
  double goes;
};

std::vector<Worker> WorkersOf(const Rescaling& plan, const auto& draw) {
  std::vector<Worker> workers;
  for (int pod = 0; pod < std::max(plan.ready, plan.replicas); ++pod) {
    const double change = plan.exponential ? draw(plan.delay) : plan.delay;
    for (int i = 0; i < plan.slo.service.concurrency; ++i) {
      workers.push_back({pod < plan.ready ? draw(plan.slo.service.time) : change, pod < plan.replicas ? 1e9 : change});
    }
  }
  return workers;
}

// Each request takes the worker that is free soonest, of those that have come and are not yet told to go. A probe at
// each tick does the same, and takes up no time. It shares no code with the net.
Simulated Simulate(const Rescaling& plan, double seconds, int runs) {
  std::mt19937_64 random(7);
  const auto draw = [&](double mean) { return std::exponential_distribution(1 / mean)(random); };
  const Service& service = plan.slo.service;
  const auto ticks = static_cast<std::size_t>(seconds / Simulated::kTick);
  Simulated result{std::vector<double>(ticks), std::vector<double>(ticks), std::vector<double>(ticks)};
  for (int run = 0; run < runs; ++run) {
    std::vector<Worker> workers = WorkersOf(plan, draw);
    const auto next_free = [&](double now) -> Worker& {
      const auto start = [&](const Worker& one) { return std::max(now, one.free) < one.goes ? one.free : 1e9; };
      return *std::min_element(workers.begin(), workers.end(), [&](auto& a, auto& b) { return start(a) < start(b); });
    };
    std::vector<double> starts;
    const auto arrive = [&](double now) {
      Worker& worker = next_free(now);
      starts.push_back(std::max(now, worker.free));
      worker.free = starts.back() + draw(service.time);
    };
    for (int i = 0; i < plan.backlog; ++i) arrive(0);
    double arrival = draw(1 / plan.load);
    for (std::size_t tick = 0; tick < ticks; ++tick) {
      const double now = static_cast<double>(tick) * Simulated::kTick;
      while (arrival < now) arrive(std::exchange(arrival, arrival + draw(1 / plan.load)));
      const double wait = std::max(0.0, next_free(now).free - now);
      result.waiting[tick] += static_cast<double>(starts.end() - std::upper_bound(starts.begin(), starts.end(), now));
      result.response[tick] += wait + service.time;
      result.late[tick] += std::min(1.0, std::exp((wait - plan.slo.latency) / service.time));
    }
  }
  for (auto* curve : {&result.waiting, &result.response, &result.late}) {
    for (double& value : *curve) value /= runs;
  }
  return result;
}

double LastTimeAbove(const std::vector<double>& curve, double limit) {
  const auto last = std::find_if(curve.rbegin(), curve.rend(), [&](double value) { return value > limit; });
  return (static_cast<double>(curve.rend() - last) - 0.5) * Simulated::kTick;
}

TEST_F(Net, DrainAgreesWithAnEventSimulation) {
  const Slo mean{{0.2}, 0.6};
  const struct {
    const char* name;
    Rescaling plan;
  } cases[] = {
      {"creation", {.load = 20, .slo = mean, .ready = 3, .backlog = 40, .replicas = 6, .delay = 8}},
      {"a backlog yet to form", {.load = 20, .slo = mean, .ready = 2, .busy = 2, .replicas = 6, .delay = 8}},
      {"from no pods", {.load = 10, .slo = mean, .ready = 0, .backlog = 5, .replicas = 4, .delay = 6}},
      {"done before pods come", {.load = 10, .slo = mean, .ready = 4, .backlog = 100, .replicas = 6, .delay = 20}},
      {"percentile", {.load = 20, .slo = {{0.2}, 1, 0.9}, .ready = 3, .backlog = 40, .replicas = 6, .delay = 8}},
      {"concurrency", {.load = 20, .slo = {{0.2, 3}, 0.6}, .ready = 1, .backlog = 40, .replicas = 2, .delay = 8}},
      {"removal", {.load = 15, .slo = mean, .ready = 7, .backlog = 200, .replicas = 5, .delay = 4}},
      {"the paper's creation",
       {.load = 20, .slo = mean, .ready = 2, .backlog = 40, .replicas = 7, .delay = 5, .exponential = true}},
      {"the paper's removal",
       {.load = 10,
        .slo = {{0.2, 2}, 0.6},
        .ready = 4,
        .backlog = 200,
        .replicas = 2,
        .delay = 4,
        .exponential = true}},
  };
  for (const auto& [name, plan] : cases) {
    SCOPED_TRACE(name);
    const Drain drain = SolveDrain(plan, budget_).value();
    const Simulated simulated = Simulate(plan, 30, 2000);
    const double seconds = plan.slo.percentile ? LastTimeAbove(simulated.late, 1 - *plan.slo.percentile)
                                               : LastTimeAbove(simulated.response, plan.slo.latency);
    EXPECT_NEAR(drain.seconds / seconds, 1, 0.03);
    EXPECT_NEAR(drain.peak_backlog / *std::max_element(simulated.waiting.begin(), simulated.waiting.end()), 1, 0.02);
  }
}

constexpr Rescaling kSurge{.load = 20, .slo = {{0.2}, 1}, .ready = 3, .backlog = 40, .replicas = 6, .delay = 30};

TEST_F(Net, TheQueueThatStandsForNoLimitIsLongEnough) {
  for (const bool exponential : {false, true}) {
    Rescaling plan = kSurge;
    plan.exponential = exponential;
    const double sized = SolveDrain(plan, budget_)->seconds;
    plan.places = 3000;
    EXPECT_NEAR(SolveDrain(plan, budget_)->seconds / sized, 1, 1e-3);
  }
}

TEST_F(Net, AShortQueueCapsTheBacklog) {
  Rescaling plan = kSurge;
  plan.places = 40;
  const Drain drain = SolveDrain(plan, budget_).value();
  EXPECT_EQ(drain.peak_backlog, 40);
  EXPECT_NEAR(drain.seconds, 31, 0.5);  // 37 wait, 3 of them start at once, and 10 more must go at 10 a second.
}

TEST_F(Net, NoBacklogTakesNoTimeAndTooFewPodsNeverDrainOne) {
  EXPECT_EQ(SolveDrain({.load = 20, .slo = kSurge.slo, .ready = 6, .replicas = 8, .delay = 30}, budget_)->seconds, 0);
  EXPECT_EQ(SolveDrain({.slo = kSurge.slo, .ready = 6, .replicas = 1}, budget_)->seconds, 0);
  EXPECT_FALSE(SolveDrain({.load = 20, .slo = kSurge.slo, .ready = 3, .replicas = 4}, budget_));
}

TEST_F(Net, IsRefusedByItsSizeBeforeAnyWork) {
  Rescaling plan = kSurge;
  plan.backlog = 1e12;
  const auto refused = ThrowsMessage<NetTooLarge>(HasSubstr("states, and the limit is 1000000"));
  EXPECT_THAT([&] { SolveDrain(plan, budget_); }, refused);
  EXPECT_THAT([&] { SolveSteady(1, {1, kMostConcurrency}, kMostReplicas, 0, budget_); }, refused);
  EXPECT_NO_THROW(budget_.Require(1e10));
}

TEST_F(Net, WithNoBoundIsRefusedWhenTheBudgetEnds) {
  budget_ = Budget(1e6);
  EXPECT_THROW(Chain({{{kSingleServer, {{0}}, {{0}, {1}}}}}, {1}), NetTooLarge);
}

TEST_F(Net, TheLiveTwinTellsOnlyOfABacklogThatBreaksTheGoalAndWillEnd) {
  const auto time = [&](const Readings& readings, int desired, double updates = kLiveDrainBudget) {
    Budget budget(updates);
    return TimeToDrain(20, kSurge.slo, readings, 3, desired, 30, budget);
  };
  EXPECT_EQ(time({.queue_length = 40}, 6), SolveDrain(kSurge, budget_)->seconds);
  // Three idle pods take three requests off the queue, which falls by 10 a second.
  EXPECT_NEAR(*time({.queue_length = 40}, 6) - *time({.busy = 0, .queue_length = 40}, 6), 0.3, 0.02);
  EXPECT_FALSE(time({}, 6));
  EXPECT_FALSE(time({.queue_length = 10}, 6));
  EXPECT_FALSE(time({.queue_length = 40}, 4));
  EXPECT_FALSE(time({.queue_length = 1e18}, 6));
  EXPECT_FALSE(time({.queue_length = 40}, 6, 1e5));
}

}  // namespace
}  // namespace foresail
