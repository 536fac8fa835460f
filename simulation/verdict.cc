#include "simulation/verdict.h"

#include <fmt/format.h>

namespace foresail {
namespace {

// Of the forecast's error over that of the best flat forecast.
constexpr double kPredictable = 0.85;
constexpr double kPartlyPredictable = 0.97;

std::string Against(double ratio) {
  if (std::abs(ratio - 1) < 0.005) return "as much error as";
  return fmt::format("{:.0f}% {} error than", 100 * std::abs(ratio - 1), ratio < 1 ? "less" : "more");
}

}  // namespace

Errors MeanErrors(std::span<const SeriesResult> series) {
  double scored = 0;
  for (const SeriesResult& one : series) scored += static_cast<double>(one.score.count());
  Errors errors;
  for (const SeriesResult& one : series) {
    const double share = static_cast<double>(one.score.count()) / scored;
    errors.forecast += share * one.score.MeanError();
    errors.naive += share * one.score.MeanNaiveError();
    errors.smoothing += share * one.flat_error;
  }
  return errors;
}

Verdict Judge(const Backtest& backtest, std::span<const SeriesResult> series) {
  const auto [error, naive, smoothing] = MeanErrors(series);
  if (smoothing == 0 || naive == 0)
    return {"constant", "The load is constant in the time that was scored, so there is nothing to forecast."};
  const std::string horizon = FormatDuration(backtest.horizon);
  const std::string figures = fmt::format(
      "up to {} ahead, the forecast has {} repeating the last value (naive), and {} the best moving average "
      "(smoothing)",
      horizon, Against(error / naive), Against(error / smoothing));
  if (error <= kPredictable * smoothing) return {"predictable", fmt::format("The load is predictable: {}.", figures)};
  if (error <= kPartlyPredictable * smoothing) {
    return {"partly predictable", fmt::format("The load is partly predictable: {}.", figures)};
  }
  if (const ModelKind model = backtest.models.front().model; model != ModelKind::kAuto) {
    return {"not predictable",
            fmt::format("The load is not predictable by {} beyond its recent level: {}. Try --model auto.",
                        NameOf(model), figures)};
  }
  return {
      "not predictable",
      fmt::format("The load is not predictable beyond its recent level: {}. Even a clear daily cycle may move a load "
                  "less in {} than its noise does; if this load has one, a longer --horizon will show it. The bounds "
                  "still say how much "
                  "room to keep.",
                  figures, horizon)};
}

std::vector<std::string> Caveats(const Backtest& backtest) {
  std::vector<std::string> caveats;
  const ModelResult& chosen = backtest.models.front();
  if (NeedsTraining(chosen.model) && backtest.trainings == 0) {
    caveats.emplace_back("The history is too short to train on, so the pretrained network forecast as it is.");
  }
  if (chosen.total.P90Coverage() < 0.85 || chosen.total.P99Coverage() < 0.97) {
    caveats.push_back(
        fmt::format("The bounds held less often than they say: p90 {:.1f}% of the time, and p99 {:.1f}%. Add headroom.",
                    100 * chosen.total.P90Coverage(), 100 * chosen.total.P99Coverage()));
  }
  if ((backtest.end - backtest.test_from) * backtest.step < std::chrono::days(1)) {
    caveats.emplace_back("Less than a day was scored, so these figures may not hold at other times of day.");
  }
  return caveats;
}

}  // namespace foresail
