#include "scaling/guards/steady.h"

namespace foresail {

std::optional<Floor> SteadyGuard::Keep(const Moment& moment) const {
  constexpr double kCheapSurplus = 0.05;  // A surplus up to this share outlasts even the longest hold.
  const Duration longest = moment.policy.LongestHold();
  const int needed = moment.NeededWithin(moment.hold);
  if (longest <= moment.policy.hold || !level_at_need_ || needed == 0 || needed >= moment.last) return std::nullopt;
  const LoadLevel& level = moment.signals.level;
  const auto surplus_over = [&](int replicas) { return 1 - static_cast<double>(replicas) / moment.last; };
  const bool small = needed == moment.last - 1 || surplus_over(needed) <= std::clamp(3 * level.noise(), 0.1, 0.2);
  const bool is_level = level.quick() > (1 - std::clamp(0.7 * level.noise(), 0.02, 0.05)) * *level_at_need_;
  if (!small || !is_level) return std::nullopt;
  const int recent_peak = moment.NeededWithin(longest);
  return Floor{surplus_over(recent_peak) <= kCheapSurplus ? moment.last : recent_peak, Cause::kSteady};
}

void SteadyGuard::Note(const Moment& moment, int count) {
  const int held = moment.NeededWithin(moment.hold);
  // A count that something else has set was never needed, so nothing keeps it once that lets go.
  if (count != moment.last && count > std::max(held, Keep(moment).value_or(Floor{}).replicas)) level_at_need_.reset();
  // A count is needed at a peak of the noise, which lifts the quick level most. Coming back from that is no fall.
  if (count == moment.NeededWithin({}) || (count != moment.last && count == held)) {
    level_at_need_ = std::min(moment.signals.level.quick(), moment.signals.level.slow());
  }
}

}  // namespace foresail
