#include "inference/ensemble/forecaster.h"

#include <cmath>

namespace foresail {
namespace {

constexpr Duration kAccuracyHalfLife = std::chrono::hours(12);
constexpr int kRecentShare = 8;  // Of that half-life.
constexpr float kDrift = 1.5F;
constexpr Duration kLongestGap = std::chrono::hours(1);
constexpr float kMostTrustInBounds = 0.7F;

}  // namespace

Forecaster::Forecaster(const ModelSet& set, StepIndex first)
    : step_(set.settings.step),
      horizon_(set.settings.horizon),
      next_(first),
      issued_(horizon_ + 1),
      blend_(set),
      calibration_(set.settings) {}

std::vector<StepIndex> Forecaster::TakeSteps(const Variates& series, StepIndex end) {
  // The clock may have jumped by years, which is too far to walk.
  const StepIndex first = std::max(next_, std::min(series.load.begin(), series.recent.begin()));
  end = std::min(end, series.load.end());  // Late steps are yet to come.
  next_ = std::max(next_, end);
  std::vector<StepIndex> steps;
  for (StepIndex step = first; step < end; ++step) {
    if (!std::isnan(series.Observed(step))) steps.push_back(step);
  }
  return steps;
}

void Forecaster::Advance(const ModelSet& set, Origin origin, std::span<const Band> predictions) {
  blend_.Select(set);
  Score(origin.step, origin.series->load.At(origin.step));
  Issue(set, origin, predictions);
}

void Forecaster::Score(StepIndex step, float truth) {
  if (std::isnan(truth)) return;
  const float memory = MemoryOf(kAccuracyHalfLife, step_, 100) * static_cast<float>(horizon_);
  for (int ahead = 0; ahead < horizon_; ++ahead) {
    const StepIndex origin = step - 1 - ahead;
    const Issued& issued = issued_[SlotOf(origin)];
    if (issued.forecast.origin != origin || std::isnan(issued.last_load)) continue;
    const Band& band = issued.forecast.bands[ahead];
    blend_.Score(origin, issued.time_of_day, ahead, band.p50, truth);
    calibration_.Score(issued.time_of_day, ahead, band, truth);
    error_.Add(std::abs(truth - band.p50), memory);
    naive_error_.Add(std::abs(truth - issued.last_load), memory);
    recent_error_.Add(std::abs(truth - band.p50), memory / kRecentShare);
    recent_naive_error_.Add(std::abs(truth - issued.last_load), memory / kRecentShare);
    p90_coverage_.Add(truth <= band.p90 ? 1 : 0, memory);
    p99_coverage_.Add(truth <= band.p99 ? 1 : 0, memory);
  }
}

void Forecaster::Issue(const ModelSet& set, Origin origin, std::span<const Band> predictions) {
  const std::size_t horizon = horizon_;
  const auto& models = set.models;
  std::vector<float> weights(predictions.size());
  Issued& issued = issued_[SlotOf(origin.step)];
  issued.time_of_day = TimeOfDay(StartOf(origin.step, step_));
  blend_.Weigh(issued.time_of_day, weights);
  blend_.Remember(origin.step, predictions, weights);
  issued.last_load = origin.series->load.At(origin.step);
  issued.forecast.origin = origin.step;
  issued.forecast.step = step_;
  issued.forecast.bands.resize(horizon);

  std::vector<float> trust(horizon);
  for (std::size_t ahead = 0; ahead < horizon; ++ahead) {
    // Summing differences keeps a value exact when all models agree on it.
    const float base = predictions[ahead].p50;
    float median = base;
    Band margins;
    for (std::size_t model = 0; model < models.size(); ++model) {
      const std::size_t at = model * horizon + ahead;
      const Band& predicted = predictions[at];
      median += weights[at] * (predicted.p50 - base);
      if (!models[model]->has_bounds()) continue;
      margins = {0, predicted.p90 - predicted.p50, predicted.p99 - predicted.p50};
      trust[ahead] = kMostTrustInBounds * std::min(1.0F, weights[at] * static_cast<float>(models.size()));
    }
    median = std::max(median, 0.0F);
    issued.forecast.bands[ahead] = {median, median + margins.p90, median + margins.p99};
  }
  calibration_.Apply(issued.time_of_day, trust, issued.forecast.bands);
  latest_ = origin.step;
}

std::vector<ModelShare> Forecaster::shares() const {
  std::vector<ModelShare> shares;
  for (const ModelRecord& record : blend_.records()) shares.push_back({record.name, record.share});
  return shares;
}

const Forecast* Forecaster::Latest() const { return latest_ ? &issued_[SlotOf(*latest_)].forecast : nullptr; }

std::optional<Band> Forecaster::Foreseen(Timestamp time, Duration notice) const {
  const auto steps = std::min<std::int64_t>(StepsIn(notice, step_) + 1, horizon_);
  const StepIndex wanted = StepAt(time, step_) - steps;
  const Forecast* best = nullptr;  // After a gap there is none from just then, but an older one may be left.
  for (const Issued& issued : issued_) {
    const StepIndex origin = issued.forecast.origin;
    if (issued.forecast.bands.empty() || origin > wanted || (wanted - origin) * step_ > kLongestGap) continue;
    if (!best || origin > best->origin) best = &issued.forecast;
  }
  return best ? std::optional(best->At(time)) : std::nullopt;
}

bool Forecaster::HasDrifted() const {
  const double growth = recent_error_.value / static_cast<double>(error_.value);
  return growth > kDrift && growth > kDrift * recent_naive_error_.value / naive_error_.value;
}

std::optional<Accuracy> Forecaster::accuracy() const {
  if (error_.count == 0) return std::nullopt;
  return Accuracy{error_.value, naive_error_.value, p90_coverage_.value, p99_coverage_.value};
}

}  // namespace foresail
