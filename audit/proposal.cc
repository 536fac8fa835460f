#include "audit/proposal.h"

#include "kubernetes/import/rules.h"
#include "series/error.h"

namespace foresail::audit {
namespace {

ScaledMetric AnyCpu(const Autoscaler& autoscaler) { return {.source = ResourceUsage{}, .place = autoscaler.place}; }

void Propose(const Autoscaler& planned, const ScaledMetric& metric, Lookup& lookup, Warnings& warnings,
             Finding& finding) try {
  finding.rules.push_back({metric, LearningRuleFor(planned, metric, finding.goal, lookup, warnings)});
} catch (const InputError& error) {
  const std::string name = QuotePromql(metric.Name());
  if (finding.workload.is_from_file || std::holds_alternative<ResourceUsage>(metric.source))
    throw InputError(fmt::format("its metric {} cannot be read: {}", name, error.what()));
  throw InputError(
      fmt::format("kube-state-metrics does not say which series its metric {} is; give its manifest with --hpa", name));
}

}  // namespace

void ProposeRules(const PodQueries& pods, Lookup& lookup, Warnings& warnings, Finding& finding) {
  Autoscaler planned = finding.workload.autoscaler;
  if (finding.workload.IsFixed()) {
    planned.metrics = {AnyCpu(planned)};
    planned.min = kFewestReplicas;
    planned.max = std::min(2 * planned.max, kMostReplicas);
    finding.caveats.push_back(
        fmt::format("Its count would range from {} to {}. Check that it is not fixed for a quorum, or for each zone "
                    "to have a replica.",
                    planned.min, planned.max));
  }
  if (planned.made_by_keda) throw InputError(AskForScaledObject(planned) + ", with --hpa");
  auto load = std::ranges::find_if(planned.metrics, [](const ScaledMetric& one) { return one.IsOf(Resource::kCpu); });
  if (load == planned.metrics.end())
    load = std::ranges::find_if(planned.metrics, [](const ScaledMetric& one) { return !one.IsOf(Resource::kMemory); });
  if (load == planned.metrics.end())
    throw InputError("it scales on no load that can be simulated, such as CPU or requests");

  finding.goal = ProposeGoal(planned.target, pods, lookup);
  finding.has_usual_pods = pods.IsUsual() && planned.pod_requests.empty();
  Propose(planned, *load, lookup, warnings, finding);
  for (const ScaledMetric& metric : planned.metrics) {
    if (metric.IsOf(Resource::kMemory)) {
      Propose(planned, metric, lookup, warnings, finding);
    } else if (&metric != &*load) {
      finding.caveats.push_back(fmt::format("It would no longer scale on {}, which has risen and fallen with its {}.",
                                            QuotePromql(metric.Name()), QuotePromql(load->Name())));
    }
  }
}

ProposedRule RuleOnCpu(Autoscaler autoscaler, Lookup& lookup) {
  autoscaler.min = autoscaler.max = 1;
  Warnings ignored;
  return {AnyCpu(autoscaler), LearningRuleFor(autoscaler, AnyCpu(autoscaler), std::nullopt, lookup, ignored)};
}

}  // namespace foresail::audit
