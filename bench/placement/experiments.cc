// The part of `scripts/bench placement` that runs the paper's eight experiments. docs/research/placement.md has the
// method.

#include <fmt/format.h>

#include <algorithm>

#include "bench/placement/generated_problem.h"
#include "bench/placement/rivals.h"
#include "placement/fish_swarm.h"
#include "placement/shares.h"
#include "placement/solve.h"
#include "series/time.h"

namespace foresail::placement {
namespace {

constexpr int kSeeds = 20;

struct Experiment {
  int machines;
  int largest;

  int Instances() const { return machines * largest * 10; }
};

// The paper's two tables begin with the same row, which here gets other seeds the second time.
constexpr std::array<Experiment, 8> kExperiments{
    {{2, 20}, {2, 30}, {2, 40}, {2, 50}, {2, 20}, {3, 20}, {4, 20}, {5, 20}}};

struct Method {
  std::string_view name;
  void (*run)(Search&);
};

constexpr std::array<Method, 5> kMethods{{{"default", RunDefaultSearch},
                                          {"swarm", [](Search& search) { RunFishSwarm(search); }},
                                          {"pso", RunParticleSwarm},
                                          {"genetic", RunGeneticAlgorithm},
                                          {"greedy", RunGreedy}}};

struct Means {
  double fit = 0;
  RequestCost request;
  double milliseconds = 0;
  int infeasible = 0;
};

Means Measure(std::size_t number, const Method& method, Objective objective) {
  Means means;
  for (std::uint64_t seed = number * kSeeds; seed < (number + 1) * kSeeds; ++seed) {
    Problem problem = PaperProblem(kExperiments.at(number).machines, kExperiments.at(number).largest, seed);
    problem.objective = objective;
    const Stopwatch stopwatch;
    Search search(problem, kEvaluations, ~seed);
    method.run(search);
    means.milliseconds += 1000 * stopwatch.Seconds() / kSeeds;
    const Cost cost = CostModel(problem).Evaluate(search.BestPlan());
    const RequestCost request = MeanByWeight(problem, cost);
    means.fit += cost.score.fit / kSeeds;
    means.request.latency += request.latency / kSeeds;
    means.request.resource_use += request.resource_use / kSeeds;
    means.infeasible += cost.score.excess > 0 ? 1 : 0;
  }
  return means;
}

struct Outcome {
  int wins = 0;
  int swarm_wins = 0;  // Over the paper's two rivals.
  double solve_ms = 0;
};

Outcome RunExperiments(Objective objective) {
  fmt::print("Objective {}: means of {} seeds, with {} evaluations each\n", NameOf(objective), kSeeds, kEvaluations);
  fmt::print("machines  instances  method          fit  latency_ms  resource_use     ms  infeasible\n");
  Outcome outcome;
  for (std::size_t number = 0; number < kExperiments.size(); ++number) {
    const Experiment& experiment = kExperiments.at(number);
    std::vector<std::pair<int, double>> fits;  // After the count of infeasible answers.
    for (const Method& method : kMethods) {
      const Means means = Measure(number, method, objective);
      fmt::print("{:8}  {:9}  {:8} {:10.4g}  {:10.2f}  {:12.4f}  {:5.1f}  {:10}\n", experiment.machines,
                 experiment.Instances(), method.name, means.fit, 1000 * means.request.latency,
                 means.request.resource_use, means.milliseconds, means.infeasible);
      if (fits.empty() && experiment.Instances() == 1000)
        outcome.solve_ms = std::max(outcome.solve_ms, means.milliseconds);
      fits.emplace_back(means.infeasible, means.fit);
    }
    outcome.wins += fits[0] <= *std::min_element(fits.begin() + 1, fits.end()) ? 1 : 0;
    outcome.swarm_wins += fits[1] <= std::min(fits[2], fits[3]) ? 1 : 0;
  }
  fmt::print("\n");
  return outcome;
}

// What `serve` does each interval.
double ReplanMilliseconds() {
  double milliseconds = 0;
  for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
    Problem problem = PaperProblem(kExperiments.back().machines, kExperiments.back().largest, seed);
    problem.has_load = true;
    for (RequestClass& request : problem.classes) request.load = 50;
    const Stopwatch stopwatch;
    Replan(problem, RoundRobin(problem), 0, seed);
    milliseconds += 1000 * stopwatch.Seconds() / kSeeds;
  }
  return milliseconds;
}

void Run() {
  const Outcome paper = RunExperiments(Objective::kPaper);
  const Outcome ours = RunExperiments(Objective::kNormalised);
  fmt::print("replan_ms={:.0f} ", ReplanMilliseconds());
  fmt::print("paper_objective_swarm_wins={} paper_objective_wins={} swarm_wins={} wins={} solve_ms={:.1f}\n",
             paper.swarm_wins, paper.wins, ours.swarm_wins, ours.wins, ours.solve_ms);
}

}  // namespace
}  // namespace foresail::placement

int main() try { foresail::placement::Run(); } catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
