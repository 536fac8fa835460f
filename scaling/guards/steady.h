#pragma once

#include "scaling/guards/guard.h"

namespace foresail {

// Tells noise from a fall. While the load stays level, a count that is a little lower would only be raised again.
class SteadyGuard {
 public:
  std::optional<Floor> Keep(const Moment& moment) const;

  // The moment's decision was `count`.
  void Note(const Moment& moment, int count);

  void Persist(auto& archive) { archive(level_at_need_); }

 private:
  std::optional<double> level_at_need_;  // Absent if the count was never needed.
};

}  // namespace foresail
