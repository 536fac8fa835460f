#include "engine/series_state.h"

#include "inference/ensemble/predictor.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

// Every time of day once, and enough steps to calibrate on when they are long. Tuning needs days, to have met the rare
// surges.
std::int64_t StepsToLearnFrom(const EngineSettings& settings) {
  const bool tuned = settings.policy && settings.policy->IsTuned();
  const std::int64_t to_tune = tuned ? std::min<std::int64_t>(StepsIn(4 * 24h, settings.step), 6000) : 0;
  return std::max<std::int64_t>({StepsIn(26h, settings.step), 1000, to_tune});
}

// An incident may keep replicas for five holds, the ordinary hold follows, and a forecast must come before it.
std::int64_t StepsToBeginWith(const EngineSettings& settings, const Decider& decider) {
  const Duration guarded = settings.policy ? 6 * decider.PolicyOf(settings).hold + kIncidentNotice : 0s;
  return StepsIn(guarded, settings.step) + settings.StepsToForecast();
}

}  // namespace

SeriesState NewSeries(Policies policies) {
  return {.past = Past(policies.front()), .live = std::vector<LiveState>(policies.size())};
}

void Advance(SeriesState& state, Policies policies, const ModelSet& models, StepIndex step,
             std::span<const Distribution> predictions, Timestamp now) {
  state.forecaster->Advance(models, {&state.past.variates(), step}, predictions);
  if (!policies.front().policy) return;
  const Foresight foresight = ForesightOf(state, policies.front(), StartOf(step + 1, policies.front().step), 0s);
  for (std::size_t i = 0; i < policies.size(); ++i) {
    state.live[i].decider.Advance({policies[i], state.past, foresight, now}, step);
  }
}

void AdvanceUntil(std::span<SeriesState* const> series, Policies policies, const ModelSet& models, StepIndex end,
                  Timestamp now) {
  Predictor predictor(models);
  std::vector<SeriesState*> owners;
  std::vector<Origin> origins;
  const auto flush = [&] {
    if (!origins.empty()) predictor.Predict(origins);
    for (std::size_t i = 0; i < origins.size(); ++i)
      Advance(*owners[i], policies, models, origins[i].step, predictor.Of(i), now);
    owners.clear();
    origins.clear();
  };
  for (SeriesState* state : series) {
    for (const StepIndex step : state->forecaster->TakeSteps(state->past.variates(), end)) {
      owners.push_back(state);
      origins.push_back({&state->past.variates(), step});
      if (origins.size() == kBatchSize) flush();
    }
  }
  flush();
}

void Rewind(SeriesState& state, Policies policies, const ModelSet& models, StepIndex end, WarmUp warm_up) {
  std::int64_t full = 0;
  for (const EngineSettings& settings : policies) full = std::max(full, StepsToLearnFrom(settings));
  const History& load = state.past.variates().load;
  const std::int64_t brief = StepsToBeginWith(policies.front(), state.live.front().decider);
  state.awaits_full_warm_up = warm_up == WarmUp::kBrief && 2 * brief < std::min(full, load.known());
  std::vector<float> loads(state.awaits_full_warm_up ? full : 0);
  load.Copy(end - full, loads);
  for (std::size_t i = 0; i < policies.size(); ++i) {
    Decider& decider = state.live[i].decider;
    state.awaits_full_warm_up ? decider.RewindBriefly(policies[i], loads) : decider.Rewind(policies[i]);
  }
  state.forecaster.emplace(models, end - (state.awaits_full_warm_up ? brief : full));
}

Foresight ForesightOf(const SeriesState& state, const EngineSettings& settings, Timestamp now, Duration lag) {
  if (!state.forecaster || !state.past.SufficesToForecast(settings)) return {};
  const Forecast* forecast = state.forecaster->Latest();
  const Duration lead = settings.policy ? state.live.front().decider.PolicyOf(settings).Lead() : 0s;
  // A horizon that is too short for the lag as well is no reason to do without: its last step stands for the rest.
  const bool covers = forecast && StartOf(forecast->origin, settings.step) <= now && now - lag + lead < forecast->End();
  return {covers ? forecast : nullptr, state.forecaster->Foreseen(now - lag, kIncidentNotice)};
}

}  // namespace foresail
