#include "engine/saved_series.h"

#include <fmt/format.h>

#include "io/archive.h"
#include "series/hash.h"

namespace foresail {
namespace {

// Raise one when a Persist of that part changes, and older checkpoints will do without the part. A change to those of
// the history needs a new version of the file.
constexpr int kForecastLayout = 1;
constexpr int kPolicyLayout = 1;

std::uint64_t HashOf(const auto&... values) { return StableHash(ToBytes(values...)); }

}  // namespace

Basis BasisOf(const EngineSettings& settings, std::string_view source, std::string_view sizing) {
  std::vector<std::pair<Timestamp, Timestamp>> excluded;
  excluded.reserve(settings.exclude.size());
  for (const TimeRange& range : settings.exclude) excluded.emplace_back(range.from, range.to);
  const Policy policy = settings.policy.value_or(Policy{});
  // What a learner has read is not kept, so it cannot learn from that again.
  const double limit = policy.search && policy.goal ? policy.goal->limit : 0;
  Basis basis{.history = HashOf(std::string(source), settings.step, settings.history, settings.inputs, excluded,
                                settings.partial_for, settings.confirm_after, settings.SettlingTime(),
                                policy.search.has_value(), policy.learns_service_time, limit),
              .forecast = HashOf(kForecastLayout, std::string(NameOf(settings.model)), settings.horizon,
                                 settings.outlook, settings.calendar.zone())};
  basis.policy = HashOf(kPolicyLayout, std::string(sizing), settings.policy.has_value(), policy.kind, policy.startup,
                        policy.delay, policy.hold, policy.bound, policy.hold_is_set, policy.headroom, policy.objective,
                        policy.target_is_capacity, policy.shared_latency);
  return basis;
}

void Refit(SeriesState& state, const EngineSettings& settings, const Basis& was, const Basis& is) {
  if (was.forecast != is.forecast) {
    state = {.past = std::move(state.past), .learner = std::move(state.learner), .live = std::move(state.live)};
    state.past.FitWindow(settings);
  }
  if (was.policy != is.policy) state.live.front().decider.Reset();
}

std::string EncodeSeries(const Labels& labels, const SeriesState& state) {
  return ToBytes(labels, state.past, state.learner,
                 ToBytes(state.forecaster, state.outlook, state.outlook_made, state.awaits_full_warm_up),
                 ToBytes(state.live.front()), state.live.front().counts);
}

std::pair<Labels, SeriesState> DecodeSeries(std::string bytes, const Basis& was, const Basis& is) {
  Labels labels;
  SeriesState state{.live = std::vector<LiveState>(1)};
  std::string forecast;
  std::string live;
  FromBytes(std::move(bytes), labels, state.past, state.learner, forecast, live, state.live.front().counts);
  if (was.forecast == is.forecast)
    FromBytes(std::move(forecast), state.forecaster, state.outlook, state.outlook_made, state.awaits_full_warm_up);
  if (was.policy == is.policy) FromBytes(std::move(live), state.live.front());
  return {std::move(labels), std::move(state)};
}

}  // namespace foresail
