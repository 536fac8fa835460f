#include "kubernetes/manifests/present_hpas.h"

namespace foresail {

void LookUpHpaNames(std::span<AutoscalerPlan> autoscalers, SeriesSource& source, Warnings& warnings) try {
  constexpr std::size_t kMostHpas = 100'000;
  // KEDA makes and removes its own.
  const std::string expr =
      "count by (namespace, horizontalpodautoscaler, scaletargetref_kind, scaletargetref_name) "
      R"((kube_horizontalpodautoscaler_info{horizontalpodautoscaler!~"keda-hpa-.*"}))";
  const std::vector<GridSeries> hpas = source.Read({expr, {WallClock(), std::chrono::seconds(1), 1}, kMostHpas}, {});
  for (AutoscalerPlan& autoscaler : autoscalers) {
    const ScaleTarget& target = autoscaler.target;
    const auto found = std::ranges::find_if(hpas, [&](const GridSeries& hpa) {
      return hpa.labels.Get("namespace") == target.name_space && hpa.labels.Get("scaletargetref_name") == target.name &&
             hpa.labels.Get("scaletargetref_kind") == target.kind.name;
    });
    if (found == hpas.end() || !autoscaler.old_hpa.empty() || !autoscaler.scaled_object.empty()) continue;
    autoscaler.old_hpa = CheckObjectName(std::string(found->labels.Get("horizontalpodautoscaler")));
  }
} catch (const ReadError& error) {
  warnings.Add(
      "the present HPAs cannot be looked up ({}); give --hpa-name for any that is not named after its workload",
      error.what());
}

}  // namespace foresail
