#include "placement/cost.h"

#include <algorithm>

namespace foresail::placement {
namespace {

constexpr double kKnee = 0.99;

double Square(double x) { return x * x; }
double SquareOver(double value, double limit) { return Square(std::max(0.0, value - limit)); }

// As in an M/M/1 queue. Near saturation it goes on along its tangent, so that overloaded plans can still be compared.
double Slowdown(double utilisation) {
  if (utilisation <= kKnee) return 1 / (1 - utilisation);
  return 1 / (1 - kKnee) + (utilisation - kKnee) / Square(1 - kKnee);
}

double InUse(const Instance& instance) {
  return instance.size.cpu * instance.utilisation.cpu + instance.size.memory * instance.utilisation.memory;
}

double Mean(const Resources& shares) { return (shares.cpu + shares.memory) / 2; }

}  // namespace

CostModel::CostModel(const Problem& problem)
    : problem_(problem),
      reference_(problem.classes.size(), {1, 1}),
      cost_{.classes = reference_,
            .machines = std::vector<Resources>(problem.machines.size()),
            .utilisation = std::vector<double>(problem.instances.size())},
      shares_(problem.instances.size()) {
  for (const std::vector<Link>& row : problem.links) {
    for (const Link& link : row) hops_.push_back({1 / link.bandwidth, link.distance / problem.signal_speed});
  }
  const Plan even = RoundRobin(problem);
  slot_machines_.resize(even.size());
  slot_ends_.resize(even.size());
  if (problem.objective == Objective::kPaper) return;
  Occupy(even, false);
  TimeRequests(even);
  for (std::size_t c = 0; c < reference_.size(); ++c) {
    if (cost_.classes[c].latency > 0) reference_[c].latency = cost_.classes[c].latency;
    if (cost_.classes[c].resource_use > 0) reference_[c].resource_use = cost_.classes[c].resource_use;
  }
}

const Cost& CostModel::Evaluate(const Plan& plan) {
  Occupy(plan, problem_.has_load);
  const double excess = WeighMachines() + Overload();
  TimeRequests(plan);
  cost_.score = {excess, Fit()};
  return cost_;
}

void CostModel::Occupy(const Plan& plan, bool with_load) {
  for (const std::size_t i : chosen_) shares_[i] = cost_.utilisation[i] = 0;
  chosen_.clear();
  auto portions = plan.begin();
  for (const RequestClass& request : problem_.classes) {
    for (const Stage& stage : request.chain) {
      for (const auto& [i, share] : *portions++) {
        if (shares_[i] == 0) chosen_.push_back(i);
        shares_[i] += share;
        if (with_load) cost_.utilisation[i] += request.load * share * stage.work / problem_.instances[i].capacity;
      }
    }
  }
}

// Sets their shares in use and the imbalance, and returns their excess.
double CostModel::WeighMachines() {
  std::vector<Resources>& in_use = cost_.machines;
  for (std::size_t m = 0; m < in_use.size(); ++m) in_use[m] = problem_.machines[m].used;
  for (const std::size_t i : chosen_) {
    const Instance& instance = problem_.instances[i];
    const double taken = std::min(1.0, problem_.has_load ? cost_.utilisation[i] : shares_[i]);
    in_use[instance.machine].cpu += taken * instance.size.cpu;
    in_use[instance.machine].memory += taken * instance.size.memory;
  }
  double excess = 0;
  double sum = 0;
  double count = 0;
  for (std::size_t m = 0; m < in_use.size(); ++m) {
    const Machine& machine = problem_.machines[m];
    in_use[m] =
        machine.up ? Resources{in_use[m].cpu / machine.size.cpu, in_use[m].memory / machine.size.memory} : Resources{};
    excess += SquareOver(in_use[m].cpu, kFull) + SquareOver(in_use[m].memory, kFull);
    sum += Mean(in_use[m]);
    count += machine.up ? 1 : 0;
  }
  cost_.imbalance = 0;
  for (std::size_t m = 0; m < in_use.size(); ++m) {
    if (problem_.machines[m].up) cost_.imbalance += Square(Mean(in_use[m]) - sum / count) / count;
  }
  return excess;
}

// Weighted by capacity, the squares are least when all of a service's instances are equally overloaded.
double CostModel::Overload() const {
  double excess = 0;
  for (const std::size_t i : chosen_) {
    excess += problem_.instances[i].capacity * SquareOver(cost_.utilisation[i], problem_.max_utilisation * kFull);
  }
  return excess;
}

void CostModel::TimeRequests(const Plan& plan) {
  std::size_t slot = 0;
  for (std::size_t c = 0; c < problem_.classes.size(); ++c) {
    RequestCost& request = cost_.classes[c] = {};
    const std::size_t first_slot = slot;
    for (const Stage& stage : problem_.classes[c].chain) {
      std::vector<MachineShare>& machines = slot_machines_[slot];
      machines.clear();
      double compute = 0;
      for (const Portion& portion : plan[slot]) {
        const Instance& instance = problem_.instances[portion.instance];
        const double seconds = portion.share * stage.work / instance.capacity;
        compute += seconds * Slowdown(cost_.utilisation[portion.instance]);
        request.saturated |= cost_.utilisation[portion.instance] > kKnee;
        request.resource_use += seconds * InUse(instance);
        const auto same = std::find_if(machines.begin(), machines.end(),
                                       [&](const MachineShare& one) { return one.machine == instance.machine; });
        (same == machines.end() ? machines.emplace_back(MachineShare{instance.machine, 0}) : *same).share +=
            portion.share;
      }
      double start = 0;
      for (const std::size_t earlier : stage.after) {
        start = std::max(start, slot_ends_[first_slot + earlier] + HopSeconds(first_slot + earlier, slot, stage.bytes));
      }
      slot_ends_[slot++] = start + compute;
      request.latency = std::max(request.latency, start + compute);
    }
  }
}

// A load balancer picks each stage's instance without regard to the last.
double CostModel::HopSeconds(std::size_t from_slot, std::size_t to_slot, double bytes) const {
  double seconds = 0;
  for (const MachineShare& from : slot_machines_[from_slot]) {
    for (const MachineShare& to : slot_machines_[to_slot]) {
      const Hop& hop = hops_[from.machine * problem_.machines.size() + to.machine];
      seconds += from.share * to.share * (bytes * hop.seconds_per_byte + hop.seconds);
    }
  }
  return seconds;
}

double CostModel::Fit() const {
  double sum = 0;
  for (std::size_t c = 0; c < reference_.size(); ++c) {
    const auto& [latency, resource_use, saturated] = cost_.classes[c];
    sum +=
        problem_.classes[c].weight * (latency / reference_[c].latency + resource_use / reference_[c].resource_use) / 2;
  }
  return sum * (problem_.objective == Objective::kPaper ? cost_.imbalance : 1 + cost_.imbalance);
}

RequestCost MeanByWeight(const Problem& problem, const Cost& cost) {
  RequestCost sum;
  double weights = 0;
  for (std::size_t c = 0; c < problem.classes.size(); ++c) {
    const double weight = problem.classes[c].weight;
    sum.latency += weight * cost.classes[c].latency;
    sum.resource_use += weight * cost.classes[c].resource_use;
    sum.saturated |= cost.classes[c].saturated;
    weights += weight;
  }
  return {sum.latency / weights, sum.resource_use / weights, sum.saturated};
}

}  // namespace foresail::placement
