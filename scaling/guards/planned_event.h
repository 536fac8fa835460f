#pragma once

#include "scaling/guards/guard.h"

namespace foresail {

inline std::optional<Floor> PlannedEvent(const Moment& moment) {
  if (!moment.seen.events.with_min) return std::nullopt;
  return Floor{moment.seen.events.with_min->min, Cause::kEvent};
}

}  // namespace foresail
