#include "cli/place/report.h"

#include <fmt/format.h>

#include "cli/table.h"
#include "io/json.h"

namespace foresail {
namespace {

using namespace placement;
using Rows = std::vector<std::vector<std::string>>;

struct Route {
  const RequestClass& request;
  const Instance& instance;
  double share;
  double utilisation;
};

std::vector<Route> RoutesOf(const Plan& plan, const Appraisal& appraisal) {
  const Problem& problem = appraisal.problem;
  const std::vector<Slot> slots = SlotsOf(problem);
  std::vector<Route> routes;
  for (std::size_t slot = 0; slot < slots.size(); ++slot) {
    std::vector<Portion> portions = plan[slot];
    std::sort(portions.begin(), portions.end(), [](auto& a, auto& b) { return a.instance < b.instance; });
    for (const auto& [i, share] : portions) {
      routes.push_back(
          {problem.classes[slots[slot].request_class], problem.instances[i], share, appraisal.placed.utilisation[i]});
    }
  }
  return routes;
}

std::string Percent(double share) { return fmt::format("{:.1f}%", 100 * share); }
std::string Latency(const RequestCost& cost) {
  return cost.saturated ? "overloaded" : fmt::format("{:.1f} ms", 1000 * cost.latency);
}
std::string Number(double value) { return fmt::format("{:.4g}", value); }

Rows RouteRows(const Plan& plan, const Appraisal& appraisal) {
  const Problem& problem = appraisal.problem;
  Rows rows{{"CLASS", "SERVICE", "INSTANCE", "MACHINE", "SHARE", "BUSY"}};
  for (const auto& [request, instance, share, utilisation] : RoutesOf(plan, appraisal)) {
    rows.push_back({request.name, instance.service, instance.name, problem.machines[instance.machine].name,
                    Percent(share), Percent(utilisation)});
  }
  for (auto& row : rows) row.resize(problem.has_load ? row.size() : 4);
  return rows;
}

Rows CostRows(const Appraisal& appraisal) {
  const auto& [problem, placed, even, shortages] = appraisal;
  Rows rows{{"FIGURE", "PLACED", "ROUND-ROBIN"}};
  for (std::size_t c = 0; c < problem.classes.size(); ++c) {
    const RequestClass& request = problem.classes[c];
    rows.push_back({"Latency of " + request.name + (problem.has_load ? fmt::format(" at {:.1f}/s", request.load) : ""),
                    Latency(placed.classes[c]), Latency(even.classes[c])});
  }
  const std::array means{MeanByWeight(problem, placed), MeanByWeight(problem, even)};
  rows.push_back({"Latency, by weight", Latency(means[0]), Latency(means[1])});
  rows.push_back({"Resource use, by weight", Number(means[0].resource_use), Number(means[1].resource_use)});
  const auto use = [](const Resources& shares) { return Percent(shares.cpu) + ", " + Percent(shares.memory); };
  for (std::size_t m = 0; m < problem.machines.size(); ++m) {
    if (!problem.machines[m].up) continue;
    rows.push_back({"CPU, memory of " + problem.machines[m].name, use(placed.machines[m]), use(even.machines[m])});
  }
  rows.push_back({"Imbalance", Number(placed.imbalance), Number(even.imbalance)});
  rows.push_back(
      {fmt::format("Fit ({})", NameOf(problem.objective)), Number(placed.score.fit), Number(even.score.fit)});
  rows.push_back({"Feasible", placed.score.excess > 0 ? "no" : "yes", even.score.excess > 0 ? "no" : "yes"});
  return rows;
}

void WriteRequestCost(const RequestCost& cost, JsonWriter& json) {
  json.Field("latency_seconds", cost.saturated ? std::nullopt : std::optional(cost.latency));
  json.Field("resource_use", cost.resource_use);
}

void WriteCost(const Problem& problem, const Cost& cost, JsonWriter& json) {
  json.Field("feasible", cost.score.excess == 0);
  json.Field("fit", cost.score.fit);
  WriteRequestCost(MeanByWeight(problem, cost), json);
  json.Field("imbalance", cost.imbalance);
  json.Key("classes").Objects(problem.classes, [&](const RequestClass& request) {
    json.Field("name", request.name);
    json.Field("load", problem.has_load ? std::optional(request.load) : std::nullopt);
    WriteRequestCost(cost.classes[&request - problem.classes.data()], json);
  });
  json.Key("machines").Objects(problem.machines, [&](const Machine& machine) {
    const Resources& shares = cost.machines[&machine - problem.machines.data()];
    json.Field("name", machine.name);
    json.Field("cpu_ratio", machine.up ? std::optional(shares.cpu) : std::nullopt);
    json.Field("memory_ratio", machine.up ? std::optional(shares.memory) : std::nullopt);
  });
}

}  // namespace

void PrintPlacementAsTable(const Solution& solution, const Appraisal& appraisal) {
  PrintTable(RouteRows(solution.plan, appraisal));
  fmt::print("\n");
  PrintTable(CostRows(appraisal));
  fmt::print("\n{}\n", solution.exact ? "Every choice was tried." : "This is the best that the search found.");
}

void PrintPlacementAsJson(const Solution& solution, const Appraisal& appraisal) {
  const Problem& problem = appraisal.problem;
  JsonWriter json;
  json.Object([&] {
    json.Field("objective", NameOf(problem.objective));
    json.Field("exact", solution.exact);
    json.Key("routes").Objects(RoutesOf(solution.plan, appraisal), [&](const Route& route) {
      json.Field("class", route.request.name);
      json.Field("service", route.instance.service);
      json.Field("instance", route.instance.name);
      json.Field("machine", problem.machines[route.instance.machine].name);
      json.Field("share", route.share);
      json.Field("utilisation", problem.has_load ? std::optional(route.utilisation) : std::nullopt);
    });
    json.Key("placed").Object([&] { WriteCost(problem, appraisal.placed, json); });
    json.Key("round_robin").Object([&] { WriteCost(problem, appraisal.round_robin, json); });
    json.Key("shortages").Array(appraisal.shortages);
  });
  fmt::print("{}\n", json.Text());
}

}  // namespace foresail
