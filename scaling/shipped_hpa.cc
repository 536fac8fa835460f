#include "scaling/shipped_hpa.h"

#include <algorithm>

#include "scaling/queueing/sizing.h"

namespace foresail {

HpaBehavior ShippedHpa::Behavior() const {
  HpaBehavior behavior;
  behavior.down.window = scale_down_window;
  if (zero_tolerance) behavior.up.tolerance = behavior.down.tolerance = 0;
  return behavior;
}

int CpuBackstopFor(const Slo& slo, int max) {
  constexpr int kMargin = 2;
  const double planned = BreakingLoad(max, slo) / (max * slo.service.Saturation());
  return planned == 0 ? kHighestCpuBackstop : std::min(static_cast<int>(100 * planned) + kMargin, kHighestCpuBackstop);
}

}  // namespace foresail
