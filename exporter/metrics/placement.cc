#include "exporter/metrics/placement.h"

#include "rules/placement/snapshot.h"

namespace foresail {
namespace {

void AddCost(const Labels& labels, const placement::Problem& problem, const placement::Cost& cost, MetricsPage& page) {
  page.Add(metric::kPlacementImbalance, labels, cost.imbalance);
  for (std::size_t c = 0; c < problem.classes.size(); ++c) {
    if (cost.classes[c].saturated) continue;
    page.Add(metric::kPlacementLatency, labels, cost.classes[c].latency, {{"class", problem.classes[c].name}});
  }
}

void AddAppraisal(const std::string& group, const Appraisal& appraisal, MetricsPage& page) {
  const placement::Problem& problem = appraisal.problem;
  const Labels labels{{"group", group}};
  AddCost({{"group", group}, {"plan", "placed"}}, problem, appraisal.placed, page);
  AddCost({{"group", group}, {"plan", "round_robin"}}, problem, appraisal.round_robin, page);
  page.Add(metric::kPlacementShortages, labels, appraisal.shortages.size());
  for (const placement::RequestClass& request : problem.classes) {
    page.Add(metric::kPlacementLoad, labels, request.load, {{"class", request.name}});
  }
  for (std::size_t m = 0; m < problem.machines.size(); ++m) {
    if (!problem.machines[m].up) continue;
    const Label machine{"machine", problem.machines[m].name};
    page.Add(metric::kMachineUse, labels, appraisal.placed.machines[m].cpu, {machine, {"resource", "cpu"}});
    page.Add(metric::kMachineUse, labels, appraisal.placed.machines[m].memory, {machine, {"resource", "memory"}});
  }
  for (std::size_t i = 0; i < problem.instances.size(); ++i) {
    if (!problem.instances[i].up) continue;
    page.Add(metric::kServerUtilisation, labels, appraisal.placed.utilisation[i],
             {{"server", problem.instances[i].name}});
  }
}

}  // namespace

// As in HAProxy's metrics, an instance is a `server`: Prometheus has its own use for `instance`.
void AddPlacement(const PlacementSnapshot& snapshot, MetricsPage& page) {
  const PlacementConfig& config = *snapshot.config;
  const Labels labels{{"group", config.group}};
  for (const placement::RequestClass& request : config.problem.classes) {
    for (const placement::Instance& instance : config.problem.instances) {
      const auto weight = snapshot.weights.find({request.name, instance.name});
      if (weight == snapshot.weights.end()) continue;
      page.Add(metric::kRouteWeight, labels, weight->second,
               {{"class", request.name}, {"server", instance.name}, {"service", instance.service}});
    }
  }
  if (snapshot.planned) page.Add(metric::kPlacementTimestamp, labels, UnixSeconds(*snapshot.planned));
  if (snapshot.appraisal) AddAppraisal(config.group, *snapshot.appraisal, page);
  page.Add(metric::kPlacementChanges, labels, snapshot.changes);
  page.Add(metric::kPlacementFailures, labels, snapshot.failures);
}

}  // namespace foresail
