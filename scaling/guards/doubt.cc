#include "scaling/guards/doubt.h"

namespace foresail {

std::optional<Floor> DoubtGuard::Keep(const Moment& moment) {
  const Observation& seen = moment.seen;
  if (!moment.elapsed) recovered_at_ = seen.now + moment.policy.rate_window;
  if (seen.unconfirmed) return Floor{moment.Standing(), Cause::kUnconfirmed};
  if (seen.doubt) return Floor{moment.Standing(), *seen.doubt};
  if (!seen.workload.healthy) return Floor{moment.Standing(), Cause::kUnhealthy};
  if (seen.now < recovered_at_) return Floor{moment.Standing(), Cause::kRecovering, recovered_at_};
  return std::nullopt;
}

}  // namespace foresail
