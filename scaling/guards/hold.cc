#include "scaling/guards/hold.h"

namespace foresail {

Duration HoldFor(const Policy& policy, const Observation& seen, const Bursts& bursts) {
  constexpr int kHoldsWhileBursting = 3;
  if (policy.kind == PolicyKind::kHybrid) return policy.hold;
  const Duration hold = seen.tuning ? seen.tuning->hold : policy.hold;
  return std::max(hold,
                  std::clamp(static_cast<int>(bursts.count()), 1, kHoldsWhileBursting) * std::min(hold, policy.hold));
}

Floor Hold(const Moment& moment) {
  const auto& peak = moment.signals.needs.After(moment.seen.now - moment.hold);
  return {peak.value, Cause::kHold, peak.time + moment.hold};
}

}  // namespace foresail
