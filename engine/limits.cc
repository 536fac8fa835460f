#include "engine/limits.h"

#include <fmt/format.h>

#include "inference/ensemble/model_set.h"
#include "inference/training/train.h"
#include "series/error.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t kMostHorizonSteps = 720;
constexpr std::int64_t kMostHistorySteps = 1'500'000;

}  // namespace

void CheckLead(const Policy& policy, const EngineSettings& settings, std::string_view remedy) {
  if (policy.Lead() <= settings.horizon) return;
  throw InputError(fmt::format(
      "startup {} and delay {} together are longer than the horizon of {}, so pods would come too late; {} {} or more",
      FormatDuration(policy.startup), FormatDuration(policy.delay), FormatDuration(settings.horizon), remedy,
      FormatDuration(StepsIn(policy.Lead(), settings.step) * settings.step)));
}

Duration FitHorizon(Duration horizon, Duration step) {
  return step * std::clamp<std::int64_t>(StepsIn(horizon, step), 1, std::min(kMostHorizonSteps, 24h / step));
}

void CheckStep(Duration step) {
  if (step < 1s || step > 1h) {
    throw InputError(fmt::format("step cannot be {}; write a duration from 1s to 1h", FormatDuration(step)));
  }
}

void CheckHorizon(const EngineSettings& settings) {
  const Duration fitted = FitHorizon(settings.horizon, settings.step);
  if (fitted == settings.horizon) return;
  const std::string step = FormatDuration(settings.step);
  const std::string cause = fitted < settings.horizon
                                ? fmt::format("over 24h or {} steps of {}", kMostHorizonSteps, step)
                                : fmt::format("not a multiple of step {}", step);
  throw InputError(fmt::format("horizon {} is {}; set horizon to {} or change step", FormatDuration(settings.horizon),
                               cause, FormatDuration(fitted)));
}

void CheckHistory(const EngineSettings& settings) {
  const std::string history = FormatDuration(settings.history);
  if (const Duration least = settings.StepsToForecast() * settings.step; settings.history < least) {
    throw InputError(fmt::format("history {} is too short to forecast {} ahead; set it to {} or more", history,
                                 FormatDuration(settings.horizon), FormatDuration(least)));
  }
  const Duration to_train = StepsToTrain(settings.Forecasting()) * settings.step;
  if (WaitsForTraining(settings.Forecasting()) && settings.history < to_train) {
    throw InputError(fmt::format("history {} is too short to train {}; set it to {} or more", history,
                                 NameOf(settings.model), FormatDuration(to_train)));
  }
  if (settings.history > kMostHistorySteps * settings.step) {
    throw InputError(fmt::format("history {} is over {} steps of {}; shorten it or lengthen step", history,
                                 kMostHistorySteps, FormatDuration(settings.step)));
  }
}

}  // namespace foresail
