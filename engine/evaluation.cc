#include "engine/evaluation.h"

#include <fmt/format.h>

#include <utility>

#include "engine/live_forecast.h"

namespace foresail {
namespace {

constexpr Duration kOutlookEvery = std::chrono::hours(1);

std::string DescribeShares(const std::vector<ModelShare>& shares) {
  const auto& leader =
      *std::max_element(shares.begin(), shares.end(), [](const auto& a, const auto& b) { return a.weight < b.weight; });
  if (shares.size() == 1) return fmt::format("Forecast by {}.", leader.model);
  return fmt::format("Forecast by a blend of {} models, led by {} with {:.0f}%.", shares.size(), leader.model,
                     100 * leader.weight);
}

// A flat line looks like a fault, so say why it is not.
std::string DescribeFlatness(const Forecast& forecast, const std::optional<Accuracy>& accuracy) {
  constexpr double kFlat = 0.01;
  const auto [low, high] = std::minmax_element(forecast.bands.begin(), forecast.bands.end(),
                                               [](const Band& a, const Band& b) { return a.p50 < b.p50; });
  if (high->p50 - low->p50 > kFlat * high->p50 || !accuracy) return "";
  if (accuracy->naive_error == 0) return " It is flat because the load has been constant.";
  if (accuracy->error > 0.95 * accuracy->naive_error) {
    return " It is flat because no model has found a pattern that beats the last value.";
  }
  return " It is flat because no change is due within the horizon.";
}

std::string DescribeShift(const LocalClock& clock) {
  if (clock.changed_by == Duration{}) return "";
  return fmt::format(" Its days have run an hour {} since about {}; if the clocks changed then, set timezone.",
                     clock.changed_by > Duration{} ? "earlier" : "later", FormatTime(clock.changed_at));
}

void ReportForecast(const SeriesState& state, const Situation& situation, SeriesStatus& status) {
  const EngineSettings& settings = situation.settings;
  if (!state.forecaster) {
    status.reason = "Its history is being read.";
  } else if (!state.past.SufficesToForecast(settings)) {
    status.reason = fmt::format("It has {} of history, and a forecast needs {}.", FormatDuration(status.history_held),
                                FormatDuration(settings.StepsToForecast() * settings.step));
  } else if (const Forecast* forecast = situation.foresight.forecast) {
    status.state = State::kReady;
    status.forecast = {forecast->origin, forecast->step, forecast->bands};
    if (std::chrono::abs(situation.now - state.outlook_made) < 2 * kOutlookEvery) status.outlook = state.outlook;
    status.shares = state.forecaster->shares();
    status.accuracy = state.forecaster->accuracy();
    status.reason = DescribeShares(status.shares) + DescribeFlatness(*forecast, status.accuracy) +
                    DescribeShift(state.past.variates().clock);
  } else {
    status.state = State::kStale;
    status.reason = "Its history has no recent step to forecast from.";
  }
}

void ReportPast(const SeriesState& state, LiveState& live, Duration step, Timestamp now, SeriesStatus& status) {
  status.trail = RecentTrail(state.past, step, now);
  const bool is_outdated = !live.day || live.day->End() < status.trail.start || live.day->End() > now;
  // Until it is ready, its history may still be coming in.
  if (status.state == State::kReady && is_outdated)
    live.day = std::make_shared<const Trail>(DayTrail(state.past, step, now));
  status.day = live.day;
}

void ReportCount(CountLog& counts, Duration keep_for, Timestamp now, SeriesStatus& status) {
  status.desired_before = counts.last_count();
  counts.Note({now, status.desired, status.explanation}, status.CauseOfCount(), keep_for);
  status.counts = counts;
}

const Forecast* UsableForecast(const SeriesState& state, const EngineSettings& settings, Timestamp now) {
  return ForesightOf(state, settings, now, state.live.front().belief.lag).forecast;
}

void ObserveWhole(SeriesState& state, LiveState& live, const EngineSettings& settings, Timestamp now,
                  const LiveSample& sample) {
  state.past.NoteSeen(now);
  if (!IsLoad(sample.load)) return;
  live.load = sample.load;
  live.load_time = now;
  live.unmatched = sample.unmatched;
  // Without `current`, the workload is taken to do as it is told.
  const std::optional<int> current = sample.workload ? sample.workload->current : std::nullopt;
  const std::optional<int> replicas = current ? current : live.decider.desired();
  live.belief = state.past.vetter().Weigh(settings, now, sample, replicas ? *replicas : double{kGap}, live.vetting);
  if (settings.policy) live.decider.Observe(settings, now, sample, live.belief);
}

}  // namespace

void Observe(SeriesState& state, LiveState& live, const EngineSettings& settings, Timestamp now,
             const LiveSample& sample) {
  if (!settings.Learns()) return ObserveWhole(state, live, settings, now, sample);
  LiveSample whole = sample;
  state.learner.Complete(settings, whole);
  live.unfinished = !whole.workload && sample.workload ? std::make_shared<const Workload>(*sample.workload) : nullptr;
  ObserveWhole(state, live, settings, now, whole);
}

void FinishLearning(SeriesState& state, Policies policies) {
  state.learner.NoteWholeHistory();
  for (std::size_t i = 0; i < policies.size(); ++i) {
    LiveState& live = state.live[i];
    if (!live.unfinished) continue;
    LiveSample sample{.workload = *live.unfinished};
    state.learner.Complete(policies[i], sample);
    if (sample.workload) live.decider.SizeAs(*sample.workload);
  }
}

SeriesStatus Report(const SeriesState& state, LiveState& live, const EngineSettings& settings, Timestamp now,
                    Budget& budget) {
  const Situation situation{settings, state.past, ForesightOf(state, live, settings, now), now};
  SeriesStatus status{.history_held = state.past.Length(settings),
                      .evaluated = live.load_time,
                      .load = std::exchange(live.load, std::nullopt)};
  if (status.load) {
    status.belief = live.belief;
    ReportForecast(state, situation, status);
  } else {
    status.state = State::kStale;
    status.reason = live.load_time ? fmt::format("It has had no valid load since {}.",
                                                 FormatTime(std::chrono::floor<std::chrono::seconds>(*live.load_time)))
                                   : "It has no valid load now.";
  }
  if (settings.policy) live.decider.Report(situation, budget, status);
  if (status.decision) status.learnt = state.learner.Finding(settings);
  status.awaits_history = status.load && (live.unfinished || (status.decision && !status.desired));
  status.unmatched = std::exchange(live.unmatched, {});
  ReportCount(live.counts, settings.keep_for, now, status);
  ReportPast(state, live, settings.step, now, status);
  return status;
}

bool IsOutlookDue(const SeriesState& state, const EngineSettings& settings, Timestamp now) {
  return settings.outlook > settings.horizon && std::chrono::abs(now - state.outlook_made) >= kOutlookEvery &&
         UsableForecast(state, settings, now);
}

void RenewOutlook(SeriesState& state, const EngineSettings& settings, Timestamp now) {
  auto outlook = MakeOutlook({&state.past.variates(), UsableForecast(state, settings, now)->origin}, settings.step,
                             settings.outlook + kOutlookEvery);
  state.outlook = outlook ? std::make_shared<const Outlook>(*std::move(outlook)) : nullptr;
  state.outlook_made = now;
}

}  // namespace foresail
