#include "scaling/guards/hold.h"

namespace foresail {

Duration HoldFor(const Policy& policy, const Observation& seen, const Bursts& bursts) {
  constexpr int kHoldsWhileBursting = 3;
  if (seen.tuning) return seen.tuning->hold;
  if (policy.kind == PolicyKind::kHybrid) return policy.hold;
  return std::clamp(static_cast<int>(bursts.count()), 1, kHoldsWhileBursting) * policy.hold;
}

Floor Hold(const Moment& moment) {
  const auto& peak = moment.signals.needs.After(moment.seen.now - moment.hold);
  return {peak.value, Cause::kHold, peak.time + moment.hold};
}

}  // namespace foresail
