#include "scaling/tuning/shadow.h"

#include <algorithm>
#include <utility>

namespace foresail {
namespace {

std::uint32_t ShortTime(Timestamp time) {
  return std::clamp<std::int64_t>(time.time_since_epoch() / std::chrono::seconds(1), 0, UINT32_MAX);
}

}  // namespace

void Shadow::Serve(const DeploymentModel& model, Timestamp start, Duration span, double load) {
  constexpr double kMinutesPerStart = 2;  // Beyond the start-up itself: a cold cache, and churn on the nodes.
  const int replicas = pods_.replicas();
  const int started = std::max(0, replicas - std::exchange(served_, replicas).value_or(replicas));
  cost_.Add(replicas * Seconds(span) / 60 + started * kMinutesPerStart);

  // A backlog may clear early in the step.
  const std::int64_t parts = model.slo && pods_.backlog() > 0 ? StepsIn(span, kTick) : 1;
  for (std::int64_t part = 0; part < parts; ++part) {
    late_.Add(pods_.Serve(model, start, span / parts, load).late / static_cast<double>(parts));
  }
}

void Shadow::Follow(const Wish& wish, Timestamp now, Duration startup) {
  const std::uint32_t held_since = ShortTime(now - wish.hold);
  needs_.ForgetUntil(held_since);
  needs_.Add(ShortTime(now), std::max(wish.needed, std::min(pods_.replicas(), wish.worth_keeping)));
  const int held = needs_.After(held_since).value;
  pods_.Scale(std::max(held, wish.floor), now + startup);
  pods_.Settle(now);
}

}  // namespace foresail
