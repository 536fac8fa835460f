#include "engine/vetting/confirmation.h"

namespace foresail {

bool Confirmation::Believes(Timestamp time, double load, double usual_peak, Duration wait) {
  if (load > Ceiling(usual_peak)) {
    // Two wrong samples with a gap between them must not confirm each other.
    above_for_ += std::clamp(time - last_above_.value_or(time), Duration::zero(), wait / 2);
    last_above_ = time;
    if (above_for_ < wait) return false;
  }
  surge_ = load > kSurge * usual_peak ? load : 0;
  last_above_.reset();
  above_for_ = {};
  return true;
}

}  // namespace foresail
