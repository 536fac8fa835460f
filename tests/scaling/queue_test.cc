#include "scaling/queueing/queue.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <queue>
#include <random>

namespace foresail {
namespace {

// The textbook's state probabilities, in logarithms: another road than the product's.
std::vector<long double> StateChances(long double erlangs, int servers, int places) {
  std::vector<long double> chances;
  for (int jobs = 0; jobs <= servers + places; ++jobs) {
    const int busy = std::min(jobs, servers);
    const long double last = jobs == 0 ? 0 : chances.back();
    chances.push_back(jobs == 0 ? 0 : last + std::log(erlangs / busy));
  }
  const long double highest = *std::max_element(chances.begin(), chances.end());
  long double total = 0;
  for (long double& chance : chances) total += chance = std::exp(chance - highest);
  for (long double& chance : chances) chance /= total;
  return chances;
}

double ErlangResponseTime(double load, double time, int servers) {
  const long double erlangs = static_cast<long double>(load) * time;
  const long double blocked = StateChances(erlangs, servers, 0).back();
  const long double waits = blocked / (1 - erlangs / servers * (1 - blocked));
  return static_cast<double>(time + waits * time / (servers - erlangs));
}

TEST(Queue, AgreesWithErlangCFromOnePodToAHundredThousand) {
  for (const int pods : {1, 2, 7, 100, 171, 1000, 10'000, 100'000}) {
    for (const double utilisation : {0.01, 0.5, 0.9, 0.999, 0.99999}) {
      const double load = utilisation * pods / 0.2;
      const Performance steady = Queue(load, {0.2}, pods).Steady();
      EXPECT_NEAR(steady.response_time / ErlangResponseTime(load, 0.2, pods), 1, 1e-9) << pods << " at " << utilisation;
      EXPECT_NEAR(steady.utilisation, utilisation, 1e-12);
      EXPECT_EQ(steady.jobs, load * steady.response_time);
    }
  }
}

TEST(Queue, WithALimitAgreesWithItsStateProbabilities) {
  for (const int pods : {1, 10, 2000}) {
    for (const int places : {0, 1, 50, 5000}) {
      for (const double utilisation : {0.3, 1.0, 1.5, 1000.0}) {
        const double load = utilisation * pods / 0.2;
        const auto chances = StateChances(load * 0.2L, pods, places);
        long double jobs = 0;
        for (std::size_t count = 0; count < chances.size(); ++count) jobs += count * chances[count];
        const Performance steady = Queue(load, {0.2}, pods).Steady(places);
        EXPECT_NEAR(steady.jobs / jobs, 1, 1e-9) << pods << " " << places << " " << utilisation;
        EXPECT_NEAR(steady.throughput / (load * (1 - chances.back())), 1, 1e-9);
      }
    }
  }
}

TEST(Queue, CountsEachOfAPodsSlotsAsAServer) {
  Queue queue(95, {0.2, 4}, 5);
  EXPECT_DOUBLE_EQ(queue.Steady().response_time, ErlangResponseTime(95, 0.2, 20));
  queue.AddReplica();
  EXPECT_EQ(queue.replicas(), 6);
  EXPECT_DOUBLE_EQ(queue.Steady().response_time, ErlangResponseTime(95, 0.2, 24));
}

TEST(Queue, HasNoSteadyStateOnceSaturatedAndNoWaitWhenIdle) {
  EXPECT_TRUE(std::isinf(Queue(50, {0.2}, 10).Latency(0.9)));
  EXPECT_EQ(Queue(80, {0.2}, 10).Steady().throughput, 50);
  EXPECT_FALSE(Queue(1, {0.2}, 0).Meets(1e9, {}));
  EXPECT_EQ(Queue(0, {0.2}, 3).Steady().response_time, 0.2);
}

TEST(Queue, OfOnePodHasTheKnownPercentileAndPollaczekKhinchineMean) {
  EXPECT_NEAR(Queue(4, {0.2}, 1).Latency(0.99), std::log(100.0) / (5 - 4), 1e-9);
  EXPECT_NEAR(Queue(4, {0.2, 1, 0}, 1).Latency({}), 0.2 + 0.8 * 0.2 / (2 * (1 - 0.8)), 1e-12);
  EXPECT_NEAR(LeastLatency({0.2}, 0.95), 0.2 * std::log(20.0), 1e-9);
  EXPECT_NEAR(LeastLatency({0.2, 1, 0}, 0.95), 0.2, 1e-9);
}

// Sorted response times of a first-come queue with gamma-distributed service.
std::vector<double> Simulate(double load, const Service& service, int pods) {
  std::mt19937_64 random(1);
  std::exponential_distribution gap(load);
  const double square = service.variation * service.variation;
  std::gamma_distribution work(1 / square, service.time * square);
  std::priority_queue free_at(std::greater{}, std::vector<double>(pods));
  std::vector<double> responses(400'000);
  double now = 0;
  for (double& response : responses) {
    now += gap(random);
    const double done = std::max(now, free_at.top()) + work(random);
    free_at.pop();
    free_at.push(done);
    response = done - now;
  }
  std::sort(responses.begin(), responses.end());
  return responses;
}

TEST(Queue, IsCloseToASimulationWhateverTheVariation) {
  for (const double variation : {0.3, 1.0, 2.0}) {
    const Service service{0.2, 1, variation};
    const std::vector<double> responses = Simulate(42.5, service, 10);
    const double mean = std::reduce(responses.begin(), responses.end()) / static_cast<double>(responses.size());
    const Queue queue(42.5, service, 10);
    EXPECT_NEAR(queue.Latency({}) / mean, 1, variation == 1 ? 0.02 : 0.06) << variation;
    EXPECT_NEAR(queue.Latency(0.95) / responses[responses.size() * 95 / 100], 1, variation == 1 ? 0.02 : 0.1);
  }
}

}  // namespace
}  // namespace foresail
