#include "bench/placement/generated_problem.h"

#include "series/random.h"

namespace foresail::placement {
namespace {

constexpr std::array kServices{"web", "catalogue", "reviews", "account", "cart", "stock", "payment", "orders"};

std::vector<RequestClass> Shop() {
  const auto stage = [](std::size_t service, std::vector<std::size_t> after) {
    return Stage{.service = kServices.at(service), .after = std::move(after)};
  };
  return {{"buy", 0.9, 0, {stage(0, {}), stage(4, {0}), stage(5, {1}), stage(6, {1}), stage(7, {2, 3})}},
          {"view", 0.02, 0, {stage(0, {}), stage(1, {0}), stage(2, {0})}},
          {"favourite", 0.03, 0, {stage(0, {}), stage(3, {0}), stage(1, {1})}},
          {"cart", 0.055, 0, {stage(0, {}), stage(3, {0}), stage(5, {0}), stage(4, {1, 2})}}};
}

Problem WithoutInstances(std::vector<RequestClass> classes, int machines, double machine_size, Random& random) {
  Problem problem{.classes = std::move(classes)};
  for (RequestClass& request : problem.classes) {
    for (Stage& stage : request.chain) {
      stage.work = random.Between(0.02, 0.2);
      stage.bytes = random.Between(1e4, 2e5);
    }
  }
  problem.links.assign(machines, std::vector<Link>(machines));
  for (int m = 0; m < machines; ++m) {
    const Resources size{machine_size * random.Between(1, 2), machine_size * random.Between(1, 2)};
    const double used = random.Between(0, 0.3);
    problem.machines.push_back({"m" + std::to_string(m), size, {used * size.cpu, used * size.memory}});
    for (int other = 0; other < m; ++other) {
      problem.links[m][other] = problem.links[other][m] = {random.Between(12.5e6, 125e6), random.Between(0, 200)};
    }
  }
  return problem;
}

void AddInstance(std::string service, std::size_t machine, double cpu, Random& random, Problem& problem) {
  problem.instances.push_back({.name = "i" + std::to_string(problem.instances.size()),
                               .service = std::move(service),
                               .machine = machine,
                               .size = {cpu, cpu * random.Between(0.5, 2)},
                               .utilisation = {random.Between(0.2, 0.9), random.Between(0.2, 0.9)},
                               .capacity = cpu});
}

}  // namespace

Problem PaperProblem(int machines, int largest, std::uint64_t seed) {
  Random random(seed);
  Problem problem = WithoutInstances(Shop(), machines, 12.0 * largest / machines, random);
  for (int m = 0; m < machines; ++m) {
    for (int tenths = 1; tenths <= 10 * largest; ++tenths) {
      AddInstance(kServices.at(random.Below(kServices.size())), m, tenths / 10.0, random, problem);
    }
  }
  return problem;
}

Problem SmallProblem(std::uint64_t seed) {
  constexpr int kMachines = 3;
  Random random(seed);
  std::vector<RequestClass> classes = Shop();
  classes.resize(2);
  classes[1].weight = random.Between(0.02, 0.9);
  Problem problem = WithoutInstances(std::move(classes), kMachines, 30, random);
  for (const char* service : kServices) {
    for (std::size_t count = 3 + random.Below(2); count > 0; --count) {
      const std::size_t machine = random.Below(kMachines);
      AddInstance(service, machine, random.Between(1, 20), random, problem);
    }
  }
  return problem;
}

}  // namespace foresail::placement
