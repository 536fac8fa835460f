#pragma once

#include "scaling/guards/guard.h"

namespace foresail {

inline std::optional<Floor> PlannedEvent(const Moment& moment) {
  if (moment.seen.event_min == 0) return std::nullopt;
  return Floor{moment.seen.event_min, Cause::kEvent};
}

}  // namespace foresail
