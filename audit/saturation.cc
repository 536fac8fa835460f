#include "audit/saturation.h"

#include "kubernetes/import/load.h"
#include "series/error.h"

namespace foresail::audit {
namespace {

// With no limit, a pod may use far more than it requests.
std::optional<double> SaturationInCores(const WorkloadHistory& history) {
  constexpr double kWellAbove = 1.15;
  return history.workload.ceiling >= history.HighestUsualLoad() / kWellAbove ? history.workload.ceiling : std::nullopt;
}

}  // namespace

std::optional<double> SaturationOf(const WorkloadHistory& history, const ReplayedLoad& recent, const PodQueries& pods,
                                   Lookup& lookup) {
  if (history.workload.slo) return history.workload.slo->service.Saturation();
  if (history.rule.scale->ceiling) return SaturationInCores(history);
  const std::optional<double> ceiling = lookup.Value(pods.CpuCeiling(""));
  const std::vector<GridSeries> cpu = lookup.Read(pods.CpuUsage("", kUsualWarmUp), recent.grid);
  try {
    const auto cores_per_load = ceiling && !cpu.empty() ? Multiple(cpu.front().values, recent.values) : std::nullopt;
    return cores_per_load ? std::optional(*ceiling / *cores_per_load) : std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace foresail::audit
