#pragma once

#include "scaling/guards/guard.h"

namespace foresail {

// Lets the count halve at most five times in one hold.
class DescentGuard {
 public:
  Floor Keep(const Moment& moment);

  void Persist(auto& archive) { archive(replicas_); }

 private:
  double replicas_ = 0;  // Unrounded, or a small count would fall by one at each decision.
};

}  // namespace foresail
