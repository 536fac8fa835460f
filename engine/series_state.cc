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

void Rewind(SeriesState& state, Policies policies, const ModelSet& models, StepIndex end) {
  std::int64_t steps = 0;
  for (std::size_t i = 0; i < policies.size(); ++i) {
    steps = std::max(steps, StepsToLearnFrom(policies[i]));
    state.live[i].decider.Rewind(policies[i]);
  }
  state.forecaster.emplace(models, end - steps);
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
