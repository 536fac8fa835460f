#include "scaling/guards/relief.h"

#include <cmath>

#include "scaling/proposal.h"

namespace foresail {
namespace {

constexpr double kGrowth = 1.25;
constexpr std::int64_t kRoundsOfGrowth = 3;
constexpr std::int64_t kRoundsOfTrial = 5;
constexpr double kHelped = 0.75;  // Of the signal.
constexpr std::int64_t kRoundsWithoutSignal = 12;

}  // namespace

std::optional<Floor> ReliefGuard::Keep(const Moment& moment) {
  const Observation& seen = moment.seen;
  const std::optional<Goal>& goal = moment.policy.goal;
  if (!goal) return std::nullopt;
  // From asking for replicas until the signal has shown their effect.
  const Duration round = moment.policy.Lead() + goal->window;
  const Readings& readings = seen.workload.readings;
  const double utilisation =
      seen.load / std::max(readings.ready.value_or(moment.Standing()), 1.0) / Capacity(seen.workload);
  if (utilisation > 1) overloaded_until_ = seen.now + goal->window;
  // Replicas that are overloaded may fail their scrapes, so a signal that is gone has not recovered.
  const Duration patience = readings.signal ? goal->window : kRoundsWithoutSignal * round;
  if (breach_ && seen.now > breach_->last_seen + patience) breach_.reset();
  if (breach_ && !readings.signal && seen.now < kept_until_) kept_until_ = seen.now + round;

  const bool may_begin = seen.now > overloaded_until_ && utilisation >= kRealLoad;
  if (readings.signal > goal->limit && (breach_ || may_begin)) {
    if (!breach_) breach_.emplace().began = seen.now;
    breach_->last_seen = seen.now;
    const std::optional<double> factor = Factor(seen.now, round, *readings.signal / goal->limit);
    if (factor) {
      const int needed = std::max(moment.signals.needs.After(seen.now - moment.hold).value, seen.workload.min);
      kept_ = ReplicasFor(*factor * needed, 1);
      kept_until_ = seen.now + round;
    }
  }
  return seen.now < kept_until_ ? std::optional(Floor{kept_, Cause::kGoal, kept_until_}) : std::nullopt;
}

std::optional<double> ReliefGuard::Factor(Timestamp now, Duration round, double severity) {
  Breach& breach = *breach_;
  // A signal that is half over its limit is acted on at once. One that is a tenth over may be noise, and waits a round.
  const double lasted = Seconds(now - breach.began) / Seconds(round);
  if (!breach.relief_began && (severity - 1) * (1 + 4 * lasted) >= 0.5) breach.relief_began = now;
  if (!breach.relief_began) return std::nullopt;

  const std::int64_t rounds = std::max<std::int64_t>((now - *breach.relief_began) / round, 0);
  if (rounds == 0) breach.unrelieved.Add(std::log(severity));
  if (rounds >= kRoundsOfGrowth && rounds < kRoundsOfTrial) breach.relieved.Add(std::log(severity));
  const bool has_helped = breach.relieved.Value() - breach.unrelieved.Value() <= std::log(kHelped);
  if (rounds >= kRoundsOfTrial && !has_helped) return std::nullopt;
  return std::pow(kGrowth, std::min(rounds + 1, kRoundsOfGrowth));
}

}  // namespace foresail
