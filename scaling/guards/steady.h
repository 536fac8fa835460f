#pragma once

#include "scaling/guards/guard.h"
#include "scaling/proposal.h"

namespace foresail {

// Keeps running replicas that the load may soon need again, so that noise does not stop and start them.
inline Floor Steady(const Moment& moment, const Proposal& proposal) {
  return {std::min(moment.last, Size(moment.policy, moment.seen.workload, proposal.worth_keeping)), Cause::kSteady};
}

}  // namespace foresail
