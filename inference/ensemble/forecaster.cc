#include "inference/ensemble/forecaster.h"

#include <cmath>

namespace foresail {
namespace {

constexpr Duration kAccuracyHalfLife = std::chrono::hours(12);
constexpr int kRecentShare = 8;  // Of that half-life.
constexpr float kDrift = 1.5F;
constexpr Duration kLongestGap = std::chrono::hours(1);
constexpr float kTrustInBounds = 0.85F;

// Where the issued bands lie: in a ring for each step ahead. One is kept until its step is some minutes past, as a load
// may be that late, but no longer than its origin is.
class BandRings {
 public:
  BandRings(int horizon, Duration step)
      : longest_(horizon + 1), shortest_(std::min(1 + StepsIn(std::chrono::minutes(5), step), longest_)) {}

  std::int64_t Length(std::int64_t ahead) const { return std::min(shortest_ + ahead, longest_); }

  std::size_t Start(std::int64_t ahead) const {
    const std::int64_t growing = std::min(ahead, longest_ - shortest_);
    return growing * shortest_ + growing * (growing - 1) / 2 + (ahead - growing) * longest_;
  }

  std::size_t Slot(StepIndex origin, std::int64_t ahead) const {
    return Start(ahead) + static_cast<std::uint64_t>(origin) % Length(ahead);
  }

 private:
  std::int64_t longest_;
  std::int64_t shortest_;
};

// The other models earn their weights in quiet hours, so they may trim such a rise, but not talk it away.
bool IsSureOfRise(const Distribution& predicted, float last_load) {
  const float p10 = predicted.loads.front();
  return p10 - last_load > predicted.median() - p10;
}

}  // namespace

Forecaster::Forecaster(const ModelSet& set, StepIndex first)
    : step_(set.settings.step),
      horizon_(set.settings.horizon),
      next_(first),
      issued_(horizon_ + 1),
      issued_bands_(BandRings(horizon_, step_).Start(horizon_)),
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

void Forecaster::Advance(const ModelSet& set, Origin origin, std::span<const Distribution> predictions) {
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
    if (issued.origin != origin || std::isnan(issued.last_load)) continue;
    const Band& band = IssuedBand(origin, ahead);
    blend_.Score(origin, ahead, band.p50, truth);
    calibration_.Score(issued.time_of_day, ahead, band, truth);
    error_.Add(std::abs(truth - band.p50), memory);
    naive_error_.Add(std::abs(truth - issued.last_load), memory);
    recent_error_.Add(std::abs(truth - band.p50), memory / kRecentShare);
    recent_naive_error_.Add(std::abs(truth - issued.last_load), memory / kRecentShare);
    p90_coverage_.Add(truth <= band.p90 ? 1 : 0, memory);
    p99_coverage_.Add(truth <= band.p99 ? 1 : 0, memory);
  }
}

void Forecaster::Issue(const ModelSet& set, Origin origin, std::span<const Distribution> predictions) {
  blend_.Remember(origin.step, predictions);
  latest_ = Combine(set, origin, predictions);
  issued_[SlotOf(origin.step)] = {origin.step, TimeOfDayAt(origin), origin.series->load.At(origin.step)};
  const BandRings rings(horizon_, step_);
  for (int ahead = 0; ahead < horizon_; ++ahead) issued_bands_[rings.Slot(origin.step, ahead)] = latest_->bands[ahead];
}

Forecast Forecaster::Preview(const ModelSet& set, Origin origin, std::span<const Distribution> predictions) {
  blend_.Select(set);
  Forecast forecast = Combine(set, origin, predictions);
  // The rest of the live step is as uncertain as the next.
  Distribution rest = forecast.distributions.front();
  const float median = rest.median();
  for (float& load : rest.loads) load = std::max(load - median + origin.live, 0.0F);
  forecast.distributions.pop_back();
  forecast.distributions.insert(forecast.distributions.begin(), rest);
  forecast.bands.pop_back();
  forecast.bands.insert(forecast.bands.begin(), rest.band());
  --forecast.origin;
  return forecast;
}

TimeOfDay Forecaster::TimeOfDayAt(Origin origin) const {
  return TimeOfDay(origin.series->clock.At(StartOf(origin.step, step_)).time_since_epoch());
}

Forecast Forecaster::Combine(const ModelSet& set, Origin origin, std::span<const Distribution> predictions) const {
  std::vector<float> weights(predictions.size());
  blend_.Weigh(weights);
  const std::size_t horizon = horizon_;
  const std::size_t last_model = set.models.size() - 1;
  Forecast forecast{.origin = origin.step, .step = step_};
  const auto bounds = predictions.last(horizon);
  const float last_load = std::isnan(origin.live) ? origin.series->Observed(origin.step) : origin.live;
  forecast.distributions.assign(bounds.begin(), bounds.end());
  for (std::size_t ahead = 0; ahead < horizon; ++ahead) {
    // Summing differences keeps a value exact when all models agree on it.
    float shift = 0;
    for (std::size_t at = ahead; at < last_model * horizon; at += horizon) {
      shift += weights[at] * (predictions[at].median() - bounds[ahead].median());
    }
    if (IsSureOfRise(bounds[ahead], last_load))
      shift = std::max(shift, bounds[ahead].loads.front() - bounds[ahead].median());
    for (float& load : forecast.distributions[ahead].loads) load = std::max(load + shift, 0.0F);
  }
  calibration_.Apply(TimeOfDayAt(origin), set.models.back()->has_bounds() ? kTrustInBounds : 0, forecast.distributions);
  forecast.bands.resize(horizon);
  std::ranges::transform(forecast.distributions, forecast.bands.begin(), &Distribution::band);
  return forecast;
}

const Band& Forecaster::IssuedBand(StepIndex origin, std::int64_t ahead) const {
  return issued_bands_[BandRings(horizon_, step_).Slot(origin, std::min<std::int64_t>(ahead, horizon_ - 1))];
}

std::optional<Band> Forecaster::Foreseen(Timestamp time, Duration notice) const {
  const StepIndex step = StepAt(time, step_);
  // Those of a step so long past have given way to later ones.
  if (latest_ && latest_->origin - step >= BandRings(horizon_, step_).Length(0) - 1) return std::nullopt;
  const StepIndex wanted = step - std::min<std::int64_t>(StepsIn(notice, step_) + 1, horizon_);
  if (issued_[SlotOf(wanted)].origin == wanted) return IssuedBand(wanted, step - wanted - 1);
  std::optional<StepIndex> best;  // After a gap there is none from just then, but an older one may be left.
  for (const Issued& issued : issued_) {
    if (issued.origin && *issued.origin < wanted && (wanted - *issued.origin) * step_ <= kLongestGap)
      best = std::max(best, issued.origin);
  }
  return best ? std::optional(IssuedBand(*best, step - *best - 1)) : std::nullopt;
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
