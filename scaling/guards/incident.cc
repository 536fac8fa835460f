#include "scaling/guards/incident.h"

#include <cmath>
#include <utility>

namespace foresail {
namespace {

using namespace std::chrono_literals;

constexpr Duration kLongestBurst = 15min;  // A rise that lasts longer is a new level.
constexpr Duration kWaryFor = 2h;
constexpr int kHoldsInIncident = 5;  // And the ordinary one after it.
constexpr double kIncidentShare = 0.5;
constexpr Duration kFallsHalfLife = 48h;
constexpr double kFallsOfRoutine = 2.5;

}  // namespace

// The load that was foreseen, if the live load is far below it.
std::optional<double> IncidentGuard::MissingLoad(const Moment& moment) const {
  const Observation& seen = moment.seen;
  if (!seen.foreseen) return std::nullopt;
  double expected = seen.foreseen->p50;
  // A surge stretches p99, and an incident both bounds, which must not hide the next incident.
  const double upper = std::min<double>(seen.foreseen->p99, 2 * seen.foreseen->p90 - expected);
  const double usual_swing = seen.now < wary_until_ || expected == 0 ? 0 : upper / expected - 1;
  // A forecast made during a burst expects it to go on, but its end is no outage.
  const Bursts::Burst* burst = moment.signals.bursts.latest();
  if (burst && seen.now - burst->last_seen < kLongestBurst) expected = std::min(expected, load_before_burst_);
  if (seen.load >= expected * std::min(kIncidentShare, 1 - usual_swing)) return std::nullopt;
  return expected;
}

std::optional<Floor> IncidentGuard::Keep(const Moment& moment) {
  const Timestamp now = moment.seen.now;
  const Bursts::Burst* burst = moment.signals.bursts.latest();
  // A rise out of an incident is the load coming back.
  if (burst && std::exchange(burst_began_, burst->began) != burst->began)
    load_before_burst_ = began_ ? foreseen_ : burst->load_before;

  const std::optional<double> missing = MissingLoad(moment);
  if (missing && !began_) {
    began_ = now;
    foreseen_ = *missing;
    if (now >= wary_until_) wary_until_ = now + kWaryFor;
  }
  const Timestamp end = began_.value_or(now) + kHoldsInIncident * moment.policy.hold;
  const bool has_lasted = began_ && now >= end && !missing;
  lasting_falls_ *= std::exp2(-Seconds(moment.elapsed.value_or(Duration{})) / Seconds(kFallsHalfLife));
  lasting_falls_ += has_lasted ? 1 : 0;
  if (has_lasted || moment.seen.load >= kIncidentShare * foreseen_) began_.reset();
  if (began_ && now < end && lasting_falls_ < kFallsOfRoutine) {
    kept_ = moment.last;
    kept_at_ = now;
    return Floor{kept_, Cause::kIncident, end + moment.hold};
  }
  if (now >= kept_at_ + moment.hold) kept_ = 0;
  return kept_ > 0 ? std::optional(Floor{kept_, Cause::kHold, kept_at_ + moment.hold}) : std::nullopt;
}

}  // namespace foresail
