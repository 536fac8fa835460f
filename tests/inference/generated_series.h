#pragma once

#include <functional>

#include "inference/ensemble/forecaster.h"
#include "inference/ensemble/predictor.h"
#include "tests/support/generated_load.h"

namespace foresail {

inline constexpr Duration kStep = std::chrono::minutes(1);
inline constexpr StepIndex kFirstStep = StepAt(kMonday, kStep);
inline constexpr std::int64_t kDay = 1440;

inline Variates Generate(std::int64_t steps, const std::function<double(Timestamp)>& load, int inputs = 0) {
  Variates series(30 * kDay, 120, inputs);
  for (StepIndex step = kFirstStep; step < kFirstStep + steps; ++step) {
    series.load.Set(step, static_cast<float>(load(StartOf(step, kStep))));
  }
  series.MeasureShape({}, series.load.end());
  return series;
}

inline void WalkUntil(StepIndex end, const Variates& series, const ModelSet& set, Forecaster& forecaster) {
  Predictor predictor(set);
  std::vector<Origin> origins;
  for (const StepIndex step : forecaster.TakeSteps(series, end)) origins.push_back({&series, step});
  for (std::size_t first = 0; first < origins.size(); first += kBatchSize) {
    const auto batch = std::span(origins).subspan(first, std::min<std::size_t>(kBatchSize, origins.size() - first));
    predictor.Predict(batch);
    for (std::size_t i = 0; i < batch.size(); ++i) forecaster.Advance(set, batch[i], predictor.Of(i));
  }
}

// A forecaster that has walked the last two days.
inline Forecaster Walk(const Variates& series, const std::shared_ptr<const ModelSet>& set) {
  Forecaster forecaster(*set, series.load.end() - 2 * kDay);
  WalkUntil(series.load.end(), series, *set, forecaster);
  return forecaster;
}

// One model's own forecast, before any blending or calibration.
inline std::vector<Distribution> Predict(const ModelSet& set, Origin origin) {
  Predictor predictor(set);
  predictor.Predict({&origin, 1});
  const auto last = predictor.Of(0).last(set.settings.horizon);
  return {last.begin(), last.end()};
}

inline double ShareOf(const Forecaster& forecaster, std::string_view model) {
  double weight = 0;
  for (const ModelShare& share : forecaster.shares()) weight += share.model == model ? share.weight : 0;
  return weight;
}

}  // namespace foresail
