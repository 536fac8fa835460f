#pragma once

#include "scaling/guards/guard.h"

namespace foresail {

// Keeps what runs while the evidence is unreliable, for whatever reason.
class DoubtGuard {
 public:
  std::optional<Floor> Keep(const Moment& moment);

  // When the load will have recovered from its last gap.
  Timestamp recovered_at() const { return recovered_at_; }
  void DoubtUntil(Timestamp time) { recovered_at_ = std::max(recovered_at_, time); }

  void Persist(auto& archive) { archive(recovered_at_); }

 private:
  Timestamp recovered_at_;
};

}  // namespace foresail
