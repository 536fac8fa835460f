#include "scaling/guards/descent.h"

#include <cmath>

namespace foresail {

Floor DescentGuard::Keep(const Moment& moment) {
  constexpr int kHalvingsPerHold = 5;
  const double hold = Seconds(moment.policy.hold);
  const double left = hold > 0 ? std::exp2(-kHalvingsPerHold * Seconds(moment.elapsed.value_or(Duration{})) / hold) : 0;
  replicas_ = std::min<double>(std::max<double>(replicas_, moment.last) * left, moment.seen.workload.max);
  return {static_cast<int>(replicas_), Cause::kScaleDownLimit};
}

}  // namespace foresail
