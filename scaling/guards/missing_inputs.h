#pragma once

#include "scaling/guards/guard.h"
#include "scaling/proposal.h"

namespace foresail {

// Keeps replicas, and adds none, for the load of series that have gone missing from a sum.
inline std::optional<Floor> MissingInputs(const Moment& moment) {
  constexpr double kMargin = 2;  // Their load is a guess.
  const Observation& seen = moment.seen;
  if (seen.unseen <= 0) return std::nullopt;
  return Floor{std::min(moment.Standing(), Size(moment.policy, seen.workload, seen.load + kMargin * seen.unseen)),
               Cause::kMissingTerms};
}

}  // namespace foresail
