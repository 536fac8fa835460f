#include "engine/tracker.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "inference/features/window.h"
#include "inference/models/outlook.h"
#include "inference/training/train.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

constexpr Duration kStudyEvery = 12h;
constexpr Duration kOutlookEvery = 1h;

// Every time of day once, and enough steps to calibrate on when they are long. Tuning needs days, to have met the rare
// surges, but that can wait for the models that will stay.
std::int64_t WarmUpSteps(const EngineSettings& settings, bool models_will_stay) {
  const bool tuned = settings.policy && settings.policy->IsTuned() && models_will_stay;
  const std::int64_t to_tune = tuned ? std::min<std::int64_t>(StepsIn(4 * 24h, settings.step), 6000) : 0;
  return std::max<std::int64_t>({StepsIn(26h, settings.step), 1000, to_tune});
}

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

}  // namespace

Tracker::Tracker(const EngineSettings& settings)
    : settings_(settings),
      vetter_(settings),
      variates_(StepsIn(settings.history, settings.step),
                std::max<std::int64_t>(Lookback(settings.Forecasting()), Trail::kSteps), settings.inputs) {
  if (settings.policy) decider_.emplace(settings, variates_);
}

void Tracker::Record(StepIndex first, std::span<const StepSample> samples) {
  vetter_.Preview(first, samples);
  for (const StepSample& sample : samples) RecordStep(first++, sample);
}

void Tracker::RecordStep(StepIndex step, const StepSample& sample) {
  if (!IsLoad(sample.load)) return;
  // Without `current`, the workload is taken to do as it is told.
  const bool is_told = decider_ && std::isnan(sample.replicas);
  const Vetter::Verdict verdict =
      vetter_.Judge(step, sample, is_told ? decider_->desired_history().At(step) : sample.replicas);
  if (verdict == Vetter::Verdict::kWrong) return;
  if (std::isnan(variates_.Observed(step))) ++observed_steps_;
  first_seen_ = std::min(first_seen_, StartOf(step, settings_.step));
  const auto load = static_cast<float>(sample.load);
  variates_.recent.Set(step, load);
  const bool partial =
      settings_.partial_for > 0s && StartOf(step, settings_.step) <= first_seen_ + settings_.partial_for;
  const bool learnable = verdict == Vetter::Verdict::kSound && sample.healthy && !partial && !settings_.Excludes(step);
  variates_.load.Set(step, learnable ? load : kGap);
  for (std::size_t i = 0; i < sample.inputs.size(); ++i) {
    variates_.inputs[i].Set(step, learnable && IsInput(sample.inputs[i]) ? static_cast<float>(sample.inputs[i]) : kGap);
  }
  last_seen_ = std::max(last_seen_, StartOf(step, settings_.step));
}

bool Tracker::NeedsStudy() const {
  const std::int64_t due_after = std::min(steps_when_studied_, StepsIn(kStudyEvery, settings_.step));
  return observed_steps_ > steps_when_studied_ + due_after && NeedsTraining(settings_.model);
}

void Tracker::Study() {
  if (!NeedsStudy()) return;
  variates_.Study(settings_.Forecasting());
  steps_when_studied_ = observed_steps_;
}

bool Tracker::HasChores(const Lineup& lineup, Timestamp now) const {
  return NeedsStudy() || NeedsWarmUp(lineup) || NeedsOutlook(now);
}

void Tracker::DoChores(const std::shared_ptr<const Lineup>& lineup, StepIndex end, Timestamp now) {
  Study();
  if (NeedsWarmUp(*lineup)) WarmUp(lineup, end, now);
  if (NeedsOutlook(now)) RenewOutlook(now);
}

void Tracker::Observe(Timestamp now, const LiveSample& sample) {
  last_seen_ = now;
  if (!IsLoad(sample.load)) return;
  load_ = sample.load;
  load_time_ = now;
  const std::optional<int> current = sample.workload ? sample.workload->current : std::nullopt;
  const std::optional<int> replicas = current || !decider_ ? current : decider_->desired();
  belief_ = vetter_.Weigh(now, sample, replicas ? *replicas : double{kGap});
  if (decider_) decider_->Observe(now, sample, belief_);
}

bool Tracker::RenewDemand(Timestamp now) { return load_ && decider_->RenewDemand(now, ForesightAt(now, belief_.lag)); }

bool Tracker::NeedsWarmUp(const Lineup& lineup) const {
  return !forecaster_ || forecaster_->lineup().trained != lineup.trained || (decider_ && decider_->NeedsWarmUp());
}

void Tracker::WarmUp(const std::shared_ptr<const Lineup>& lineup, StepIndex end, Timestamp now) {
  const std::int64_t steps = WarmUpSteps(settings_, lineup->trained || !NeedsTraining(settings_.model));
  const bool provisional = steps < WarmUpSteps(settings_, true) &&
                           variates_.load.known() > std::max(steps, StepsToTrain(settings_.Forecasting()));
  const StepIndex first = end - steps;
  forecaster_.emplace(variates_, lineup, first, [this](StepIndex step) {
    if (decider_) decider_->Pass(step, ForesightAt(StartOf(step + 1, settings_.step), 0s));
  });
  if (decider_) decider_->BeginWarmUp(first, end, now, vetter_);
  Forecaster::Advance(std::array{&*forecaster_}, end);
  if (decider_) decider_->EndWarmUp(end, provisional);
}

const Forecast* Tracker::UsableForecast(Timestamp now, Duration lag) const {
  const Forecast* forecast = forecaster_ && HasEnoughHistory() ? forecaster_->Latest() : nullptr;
  const Duration lead = settings_.policy ? settings_.policy->Lead() : 0s;
  // A horizon that is too short for the lag as well is no reason to do without: its last step stands for the rest.
  const bool covers =
      forecast && StartOf(forecast->origin, settings_.step) <= now && now - lag + lead < forecast->End();
  return covers ? forecast : nullptr;
}

Foresight Tracker::ForesightAt(Timestamp now, Duration lag) const {
  if (!forecaster_ || !HasEnoughHistory()) return {};
  return {UsableForecast(now, lag), forecaster_->Foreseen(now - lag, kIncidentNotice)};
}

SeriesStatus Tracker::Evaluate(Timestamp now, Budget& budget) {
  SeriesStatus status{.history_held = std::min(observed_steps_ * settings_.step, settings_.history),
                      .evaluated = load_time_,
                      .load = std::exchange(load_, std::nullopt)};
  if (status.load) {
    status.belief = belief_;
    ReportForecast(now, status);
  } else {
    status.state = State::kStale;
    status.reason = load_time_ ? fmt::format("It has had no valid load since {}.",
                                             FormatTime(std::chrono::floor<std::chrono::seconds>(*load_time_)))
                               : "It has no valid load now.";
  }
  if (decider_) decider_->Report(now, ForesightAt(now, belief_.lag), budget, status);
  status.trail = TrailUntil(now);
  return status;
}

void Tracker::ReportForecast(Timestamp now, SeriesStatus& status) const {
  if (!forecaster_) {
    status.reason = "Its history is being read.";
  } else if (!HasEnoughHistory()) {
    status.reason = fmt::format("It has {} of history, and a forecast needs {}.", FormatDuration(status.history_held),
                                FormatDuration(settings_.StepsToForecast() * settings_.step));
  } else if (const Forecast* forecast = UsableForecast(now, belief_.lag)) {
    status.state = State::kReady;
    status.forecast = *forecast;
    if (outlook_ && std::chrono::abs(now - outlook_made_) < 2 * kOutlookEvery) status.outlook = outlook_;
    status.shares = forecaster_->shares();
    status.accuracy = forecaster_->accuracy();
    status.reason = DescribeShares(status.shares) + DescribeFlatness(*forecast, status.accuracy);
  } else {
    status.state = State::kStale;
    status.reason = "Its history has no recent step to forecast from.";
  }
}

bool Tracker::NeedsOutlook(Timestamp now) const {
  return settings_.outlook > settings_.horizon && std::chrono::abs(now - outlook_made_) >= kOutlookEvery &&
         UsableForecast(now, belief_.lag);
}

void Tracker::RenewOutlook(Timestamp now) {
  auto outlook = MakeOutlook({&variates_, UsableForecast(now, belief_.lag)->origin}, settings_.step,
                             settings_.outlook + kOutlookEvery);
  outlook_ = outlook ? std::make_shared<const Forecast>(*std::move(outlook)) : nullptr;
  outlook_made_ = now;
}

Trail Tracker::TrailUntil(Timestamp now) const {
  Trail trail{.first = StepAt(now, settings_.step) + 1 - Trail::kSteps,
              .load = std::vector<float>(Trail::kSteps),
              .desired = std::vector<float>(Trail::kSteps, kGap)};
  variates_.recent.Copy(trail.first, trail.load);
  if (decider_) decider_->desired_history().Copy(trail.first, trail.desired);
  return trail;
}

}  // namespace foresail
