#include "inference/features/window.h"

#include <array>
#include <cmath>
#include <numeric>

#include "inference/features/seasons.h"

namespace foresail {
namespace {

// Without a floor, the least wobble in a flat window would be blown up to full size.
constexpr float kLeastRelativeSpread = 0.01F;
constexpr float kLargestValue = 20;
constexpr float kOddity = 1.5F;
constexpr std::size_t kLevelSteps = 4;

float Mean(std::span<const float> values) {
  return static_cast<float>(std::reduce(values.begin(), values.end(), 0.0) / static_cast<double>(values.size()));
}

float Deviation(std::span<const float> values) {
  const double mean = Mean(values);
  const double squares = std::transform_reduce(values.begin(), values.end(), 0.0, std::plus{},
                                               [&](double value) { return (value - mean) * (value - mean); });
  return static_cast<float>(std::sqrt(squares / static_cast<double>(values.size())));
}

Scale ScaleOf(float centre, float deviation) {
  return {centre, deviation > 0 ? deviation + kLeastRelativeSpread * std::abs(centre) : 0};
}

void Normalise(std::span<float> token, Scale scale) {
  const float factor = scale.spread > 0 ? 1 / scale.spread : 0;
  for (float& value : token) value = std::min(std::max((value - scale.centre) * factor, -kLargestValue), kLargestValue);
}

// Takes a window whose tokens of load are in place, and completes it in its own units.
Scale Complete(const ForecastSettings& settings, Origin origin, std::span<float> window) {
  const std::size_t lookback = Lookback(settings);
  const auto token = [&](std::size_t index) { return window.subspan(index * lookback, lookback); };

  // The load's tokens share one spread. The usual day and the series' swing are part of it, or a ramp that follows a
  // quiet night would be out of all proportion. Each is centred on its own level at the origin, so that a season shows
  // what change to expect even when today runs higher.
  const auto level = [&](std::size_t index) {
    return Mean(token(index).first(lookback - (index == 0 ? 0 : settings.horizon)).last(kLevelSteps));
  };
  Scale scale = ScaleOf(level(0), (Deviation(token(0)) + Deviation(token(1))) / 2);
  if (scale.spread > 0) scale.spread += origin.series->swing;
  for (std::size_t i = 0; i < kLoadTokens; ++i) Normalise(token(i), {level(i), scale.spread});

  // One odd day must not be repeated, so yesterday may stray only so far from the usual.
  std::transform(token(2).begin(), token(2).end(), token(1).begin(), token(2).begin(),
                 [](float yesterday, float usual) { return std::clamp(yesterday, usual - kOddity, usual + kOddity); });

  for (int i = 0; i < settings.inputs; ++i) {
    const auto input = token(kLoadTokens + i);
    origin.series->inputs[i].Copy(origin.step + 1 - std::ssize(input), input);
    if (!BridgeGaps(input)) std::fill(input.begin(), input.end(), 0.0F);
    Normalise(input, ScaleOf(Mean(input), Deviation(input)));
  }
  return scale;
}

// They differ across a holiday or a change of the clocks.
bool HaveSameTurns(const ForecastSettings& settings, Origin a, Origin b) {
  const auto same = [&](const Season& season) {
    return TurnsOf(season, a, settings.step, settings.horizon) == TurnsOf(season, b, settings.step, settings.horizon);
  };
  return same(kUsualDay) && same(kUsualWeek);
}

}  // namespace

void Windows::Read(std::span<const Origin> origins, Extent extent) {
  plain_.resize(2 * origins.size() * lookback_);
  scales_.resize(extent == Extent::kWhole ? origins.size() : 0);
  normalised_.resize(scales_.size() * WindowSize(settings_));
  origins_ = origins;
  const auto parts = [&](Origin a, Origin b) {
    return a.series != b.series || b.step != a.step + 1 || !HaveSameTurns(settings_, a, b);
  };
  for (auto first = origins.begin(); first != origins.end();) {
    const auto last = std::min(std::adjacent_find(first, origins.end(), parts), origins.end() - 1);
    ReadRun({first, last + 1}, first - origins.begin(), extent);
    first = last + 1;
  }
}

void Windows::ReadRun(std::span<const Origin> run, std::size_t first, Extent extent) {
  const std::array<Season, kLoadTokens - 1> seasons{
      kUsualDay, kYesterday, kUsualWeek, {run.front().series->cycle, kMostTurns}};
  const std::size_t length = lookback_ + run.size() - 1;
  strips_.resize(seasons.size() * length);
  const auto strip = [&](std::size_t season) { return std::span(strips_).subspan(season * length, length); };
  for (std::size_t season = 0; season < (extent == Extent::kWhole ? seasons.size() : 1); ++season) {
    CopySeason(seasons[season], run.back(), settings_.step, settings_.horizon, strip(season));
  }

  for (std::size_t i = 0; i < run.size(); ++i) {
    const auto cut = [&](std::size_t season, std::span<float> token) {
      std::copy_n(&strip(season)[i], lookback_, token.begin());
      return BridgeGaps(token);
    };
    const auto plain = std::span(plain_).subspan(2 * (first + i) * lookback_, 2 * lookback_);
    const auto load = plain.first(lookback_);
    const auto usual_day = plain.last(lookback_);
    run[i].CopyWindow(load);
    if (!cut(0, usual_day)) std::fill(usual_day.begin(), usual_day.end(), Mean(load));
    if (extent != Extent::kWhole) continue;

    const auto window = std::span(normalised_).subspan((first + i) * WindowSize(settings_), WindowSize(settings_));
    std::copy(plain.begin(), plain.end(), window.begin());
    for (std::size_t season = 1; season < seasons.size(); ++season) {
      const auto token = window.subspan((1 + season) * lookback_, lookback_);
      if (!cut(season, token)) std::copy(usual_day.begin(), usual_day.end(), token.begin());
    }
    scales_[first + i] = Complete(settings_, run[i], window);
  }
}

void WriteTruth(Origin origin, Scale scale, std::span<float> truth) {
  origin.series->load.Copy(origin.step + 1, truth);
  for (float& value : truth) value = scale.Normalise(value);
}

}  // namespace foresail
