#include "placement/shortage.h"

#include <fmt/format.h>

#include <map>

namespace foresail::placement {
namespace {

void DescribeMachines(const Problem& problem, const Cost& cost, std::vector<std::string>& shortages) {
  for (std::size_t m = 0; m < problem.machines.size(); ++m) {
    const Machine& machine = problem.machines[m];
    const auto describe = [&](std::string_view resource, double share, double size) {
      if (share <= kFull) return;
      shortages.push_back(fmt::format("machine {} is short of {}: it has {:g}, and the best plan found needs {:.4g}",
                                      machine.name, resource, size, share * size));
    };
    describe("cpu", cost.machines[m].cpu, machine.size.cpu);
    describe("memory", cost.machines[m].memory, machine.size.memory);
  }
}

void DescribeServices(const Problem& problem, const Cost& cost, std::vector<std::string>& shortages) {
  struct Service {
    double capacity = 0;
    double work = 0;
    bool overloaded = false;
  };
  std::map<std::string_view, Service> services;
  for (std::size_t i = 0; i < problem.instances.size(); ++i) {
    const Instance& instance = problem.instances[i];
    if (!instance.up) continue;
    Service& service = services[instance.service];
    service.capacity += instance.capacity;
    service.work += instance.capacity * cost.utilisation[i];
    service.overloaded = service.overloaded || cost.utilisation[i] > problem.max_utilisation * kFull;
  }
  for (const auto& [name, service] : services) {
    if (!service.overloaded) continue;
    const double needed = service.work / problem.max_utilisation;
    shortages.push_back(fmt::format(
        "service {} is short of capacity: at a max_utilisation of {:g} the load needs {:.4g}, and the instances that "
        "are up have {:.4g}{}",
        name, problem.max_utilisation, needed, service.capacity,
        needed <= service.capacity ? ", not all of which their machines have room for" : ""));
  }
}

}  // namespace

std::vector<std::string> DescribeShortages(const Problem& problem, const Cost& cost) {
  std::vector<std::string> shortages;
  DescribeMachines(problem, cost, shortages);
  DescribeServices(problem, cost, shortages);
  return shortages;
}

}  // namespace foresail::placement
