#pragma once

#include "scaling/guards/guard.h"
#include "scaling/proposal.h"

namespace foresail {

// Replicas that stay ready for surges which come with no warning.
inline std::optional<Floor> Standby(const Moment& moment) {
  const std::optional<Tuning>& tuning = moment.seen.tuning;
  if (!tuning || tuning->floor <= 0) return std::nullopt;
  return Floor{Size(moment.policy, moment.seen.workload, tuning->floor), Cause::kFloor};
}

}  // namespace foresail
