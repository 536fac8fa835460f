#include "engine/live_forecast.h"

#include <cmath>

#include "inference/ensemble/predictor.h"

namespace foresail {
namespace {

// About how much of the past a live load speaks for.
constexpr Duration kSpanOfLiveLoad = std::chrono::minutes(1);

std::optional<LiveStep> LiveStepOf(const SeriesState& state, const LiveState& live, const EngineSettings& settings,
                                   Timestamp now) {
  const Belief& belief = live.belief;
  const Forecast* last = ForesightOf(state, settings, now, belief.lag).forecast;
  const Timestamp then = now - belief.lag;
  const bool is_in_doubt = belief.stalled || belief.unconfirmed || belief.unseen > 0;
  const StepIndex step = StepAt(then, settings.step);
  if (!live.load || is_in_doubt || !last || step != last->origin + 1) return std::nullopt;
  if (std::isnan(state.past.variates().load.At(last->origin))) return std::nullopt;
  // Early in a long step, one reading says less of it than the forecast does.
  const double seen =
      std::min(1.0, Seconds(then - StartOf(step, settings.step) + kSpanOfLiveLoad) / Seconds(settings.step));
  const Band& expected = last->At(then);
  const auto load = static_cast<float>(std::lerp(double{expected.p50}, belief.load, seen));
  const StepIndex minute = StepAt(then, kSpanOfLiveLoad);
  // Within a minute, a move that is no more than the step's own uncertainty is not worth another forecast.
  const bool stands = live.step && live.step->step == step && live.step->minute == minute &&
                      std::abs(load - live.step->load) <= expected.p90 - expected.p50;
  return stands ? live.step : LiveStep{step, minute, load};
}

// Hands out each forecast empty, and fills them in a batch at a time.
class Previews {
 public:
  explicit Previews(const ModelSet& models) : models_(models), predictor_(models) {}

  std::shared_ptr<const LiveForecast> Order(SeriesState& state, LiveStep from) {
    if (origins_.size() == kBatchSize) Fill();
    origins_.push_back({&state.past.variates(), from.step, from.load});
    return orders_.emplace_back(&*state.forecaster, std::make_shared<LiveForecast>(LiveForecast{from})).second;
  }

  void Fill() {
    if (!origins_.empty()) predictor_.Predict(origins_);
    for (std::size_t i = 0; const auto& [forecaster, made] : orders_) {
      made->forecast = forecaster->Preview(models_, origins_[i], predictor_.Of(i));
      ++i;
    }
    origins_.clear();
    orders_.clear();
  }

 private:
  const ModelSet& models_;
  Predictor predictor_;
  std::vector<Origin> origins_;
  std::vector<std::pair<Forecaster*, std::shared_ptr<LiveForecast>>> orders_;
};

// The policies of a replay mostly see the same load, and a trace's load lasts for several evaluations.
std::shared_ptr<const LiveForecast> AlreadyMade(const SeriesState& state, LiveStep step) {
  for (const LiveState& live : state.live) {
    if (live.forecast && live.forecast->from == step) return live.forecast;
  }
  return nullptr;
}

}  // namespace

void ForecastFromLiveLoads(std::span<SeriesState* const> series, const EngineSettings& settings, const ModelSet& models,
                           Timestamp now) {
  Previews previews(models);
  for (SeriesState* state : series) {
    for (LiveState& live : state->live) {
      live.step = LiveStepOf(*state, live, settings, now);
      live.forecast = live.step ? AlreadyMade(*state, *live.step) : nullptr;
      if (live.step && !live.forecast) live.forecast = previews.Order(*state, *live.step);
    }
  }
  previews.Fill();
}

void ForgetLiveForecasts(SeriesState& state) {
  for (LiveState& live : state.live) live.forecast.reset();
}

Foresight ForesightOf(const SeriesState& state, const LiveState& live, const EngineSettings& settings, Timestamp now) {
  Foresight foresight = ForesightOf(state, settings, now, live.belief.lag);
  const bool is_of_now =
      live.forecast && live.forecast->forecast.origin == StepAt(now - live.belief.lag, settings.step) - 1;
  if (foresight.forecast && is_of_now) foresight.forecast = &live.forecast->forecast;
  return foresight;
}

}  // namespace foresail
