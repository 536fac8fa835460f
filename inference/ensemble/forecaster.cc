#include "inference/ensemble/forecaster.h"

#include <cmath>

namespace foresail {
namespace {

constexpr Duration kAccuracyHalfLife = std::chrono::hours(12);
constexpr int kRecentShare = 8;  // Of that half-life.
constexpr float kDrift = 1.5F;
constexpr Duration kLongestGap = std::chrono::hours(1);
constexpr float kMostTrustInBounds = 0.7F;

// A model's failure must not reach the blend, where even a zero weight would not remove it.
Band Sane(const Band& band, float last_load) {
  if (!std::isfinite(band.p50 + band.p90 + band.p99)) return {last_load, last_load, last_load};
  return {std::max(band.p50, 0.0F), std::max(band.p90, 0.0F), std::max(band.p99, 0.0F)};
}

constexpr std::size_t Triangle(std::size_t side) { return side * (side + 1) / 2; }

}  // namespace

Forecaster::Forecaster(const Variates& series, std::shared_ptr<const Lineup> lineup, StepIndex first,
                       std::function<void(StepIndex)> on_issue)
    : series_(&series),
      lineup_(std::move(lineup)),
      next_(first),
      on_issue_(std::move(on_issue)),
      issued_(lineup_->settings.horizon + 1),
      medians_(Triangle(lineup_->settings.horizon) * lineup_->models.size()),
      blend_(lineup_->settings, lineup_->models.size()),
      calibration_(lineup_->settings) {}

void Forecaster::Advance(std::span<Forecaster* const> forecasters, StepIndex end) {
  if (forecasters.empty()) return;
  Windows windows(forecasters.front()->lineup().settings);
  std::vector<Forecaster*> owners;
  std::vector<Origin> origins;
  const auto flush = [&] {
    if (!origins.empty()) AdvanceBatch(owners, origins, windows);
    owners.clear();
    origins.clear();
  };
  for (Forecaster* forecaster : forecasters) {
    if (!owners.empty() && owners.back()->lineup_ != forecaster->lineup_) flush();
    // The clock may have jumped by years, which is too far to walk.
    const History& held = forecaster->series_->load;
    const StepIndex first = std::max(forecaster->next_, std::min(held.begin(), forecaster->series_->recent.begin()));
    forecaster->next_ = std::max(forecaster->next_, std::min(end, held.end()));  // Late steps are yet to come.
    for (StepIndex step = first; step < std::min(end, held.end()); ++step) {
      if (std::isnan(forecaster->series_->Observed(step))) continue;
      owners.push_back(forecaster);
      origins.push_back({forecaster->series_, step});
      if (origins.size() == kBatchSize) flush();
    }
  }
  flush();
}

void Forecaster::AdvanceBatch(std::span<Forecaster* const> owners, std::span<const Origin> origins, Windows& windows) {
  const Lineup& lineup = owners.front()->lineup();
  const std::size_t horizon = lineup.settings.horizon;
  const std::size_t models = lineup.models.size();
  const std::size_t per_model = origins.size() * horizon;
  windows.Read(origins, lineup.trained ? Windows::Extent::kWhole : Windows::Extent::kLoadAndUsualDay);
  std::vector<Band> predicted(models * per_model);
  for (std::size_t model = 0; model < models; ++model) {
    lineup.models[model]->Predict(windows, std::span(predicted).subspan(model * per_model, per_model));
  }
  std::vector<Band> opinions(models * horizon);
  for (std::size_t i = 0; i < origins.size(); ++i) {
    const float last_load = windows.Load(i).back();
    for (std::size_t model = 0; model < models; ++model) {
      for (std::size_t ahead = 0; ahead < horizon; ++ahead) {
        opinions[model * horizon + ahead] = Sane(predicted[model * per_model + i * horizon + ahead], last_load);
      }
    }
    owners[i]->Score(origins[i].step);
    owners[i]->Issue(origins[i].step, opinions);
  }
}

void Forecaster::Score(StepIndex step) {
  const float truth = series_->load.At(step);
  if (std::isnan(truth)) return;
  const int horizon = lineup_->settings.horizon;
  const float memory = MemoryOf(kAccuracyHalfLife, lineup_->settings.step, 100) * static_cast<float>(horizon);
  for (int ahead = 0; ahead < horizon; ++ahead) {
    const StepIndex origin = step - 1 - ahead;
    const Issued& issued = issued_[SlotOf(origin)];
    if (issued.forecast.origin != origin || std::isnan(issued.last_load)) continue;
    const Band& band = issued.forecast.bands[ahead];
    blend_.Score(issued.time_of_day, ahead, MediansOf(origin, ahead), band.p50, truth);
    calibration_.Score(issued.time_of_day, ahead, band, truth);
    error_.Add(std::abs(truth - band.p50), memory);
    naive_error_.Add(std::abs(truth - issued.last_load), memory);
    recent_error_.Add(std::abs(truth - band.p50), memory / kRecentShare);
    recent_naive_error_.Add(std::abs(truth - issued.last_load), memory / kRecentShare);
    p90_coverage_.Add(truth <= band.p90 ? 1 : 0, memory);
    p99_coverage_.Add(truth <= band.p99 ? 1 : 0, memory);
  }
}

void Forecaster::Issue(StepIndex origin, std::span<const Band> opinions) {
  const std::size_t horizon = lineup_->settings.horizon;
  const auto& models = lineup_->models;
  std::vector<float> weights(opinions.size());
  Issued& issued = issued_[SlotOf(origin)];
  issued.time_of_day = TimeOfDay(StartOf(origin, lineup_->settings.step));
  blend_.Weigh(issued.time_of_day, weights);
  issued.last_load = series_->load.At(origin);
  issued.forecast.origin = origin;
  issued.forecast.step = lineup_->settings.step;
  issued.forecast.bands.resize(horizon);
  shares_.resize(models.size());
  for (std::size_t model = 0; model < models.size(); ++model) shares_[model] = {models[model]->name()};

  std::vector<float> trust(horizon);
  for (std::size_t ahead = 0; ahead < horizon; ++ahead) {
    // Summing differences keeps a value exact when all models agree on it.
    const float base = opinions[ahead].p50;
    float median = base;
    Band margins;
    const std::span<float> medians = MediansOf(origin, static_cast<int>(ahead));
    for (std::size_t model = 0; model < models.size(); ++model) {
      const std::size_t at = model * horizon + ahead;
      const Band& opinion = opinions[at];
      medians[model] = opinion.p50;
      median += weights[at] * (opinion.p50 - base);
      shares_[model].weight += weights[at] / static_cast<double>(horizon);
      if (!models[model]->has_bounds()) continue;
      margins = {0, opinion.p90 - opinion.p50, opinion.p99 - opinion.p50};
      trust[ahead] = kMostTrustInBounds * std::min(1.0F, weights[at] * static_cast<float>(models.size()));
    }
    median = std::max(median, 0.0F);
    issued.forecast.bands[ahead] = {median, median + margins.p90, median + margins.p99};
  }
  calibration_.Apply(issued.time_of_day, trust, issued.forecast.bands);
  latest_ = origin;
  if (on_issue_) on_issue_(origin);
}

std::span<float> Forecaster::MediansOf(StepIndex origin, int ahead) {
  const std::size_t models = lineup_->models.size();
  const std::size_t slot = Triangle(ahead) + static_cast<std::uint64_t>(origin) % (ahead + 1);
  return std::span(medians_).subspan(slot * models, models);
}

const Forecast* Forecaster::Latest() const { return latest_ ? &issued_[SlotOf(*latest_)].forecast : nullptr; }

std::optional<Band> Forecaster::Foreseen(Timestamp time, Duration notice) const {
  const ForecastSettings& settings = lineup_->settings;
  const auto steps = std::min<std::int64_t>(StepsIn(notice, settings.step) + 1, settings.horizon);
  const StepIndex wanted = StepAt(time, settings.step) - steps;
  const Forecast* best = nullptr;  // After a gap there is none from just then, but an older one may be left.
  for (const Issued& issued : issued_) {
    const StepIndex origin = issued.forecast.origin;
    if (issued.forecast.bands.empty() || origin > wanted || (wanted - origin) * settings.step > kLongestGap) continue;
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
