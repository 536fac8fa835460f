#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "inference/features/variates.h"
#include "inference/settings.h"

namespace foresail {

// What the learnt models see of an origin is a window, [tokens, lookback]: the live load, then seasons of it, then the
// inputs. The seasons are shifted forward by the horizon, so that they show what came next.
inline constexpr int kLoadTokens = 5;

constexpr int TokenCount(const ForecastSettings& settings) { return kLoadTokens + settings.inputs; }
constexpr int Lookback(const ForecastSettings& settings) { return std::max(96, settings.horizon + 32); }
constexpr std::size_t WindowSize(const ForecastSettings& settings) {
  return static_cast<std::size_t>(TokenCount(settings)) * Lookback(settings);
}

// Maps between load and a window's units. A window in which nothing varies has no spread, and so can only forecast
// its constant.
struct Scale {
  float centre = 0;
  float spread = 0;

  float Normalise(float load) const { return spread > 0 ? (load - centre) / spread : 0 * load; }
  float Restore(float value) const { return centre + value * spread; }
};

// What the models see of a batch of origins. It is read from the history once for all of them.
class Windows {
 public:
  enum class Extent { kLoadAndUsualDay, kWhole };

  explicit Windows(const ForecastSettings& settings) : settings_(settings), lookback_(Lookback(settings)) {}

  // Origins that follow one another in one series cost least, as their seasons overlap. They must outlast its use.
  void Read(std::span<const Origin> origins, Extent extent = Extent::kWhole);

  std::span<const Origin> origins() const { return origins_; }
  std::size_t size() const { return origins_.size(); }

  // The first two tokens in units of load. Without a usual day, the second is constant.
  std::span<const float> Load(std::size_t origin) const { return Plain(2 * origin); }
  std::span<const float> UsualDay(std::size_t origin) const { return Plain(2 * origin + 1); }

  // With the whole extent: [origins, tokens, lookback], each in its own units.
  std::span<const float> normalised() const { return normalised_; }
  Scale scale(std::size_t origin) const { return scales_[origin]; }

 private:
  std::span<const float> Plain(std::size_t row) const { return std::span(plain_).subspan(row * lookback_, lookback_); }
  void ReadRun(std::span<const Origin> run, std::size_t first, Extent extent);

  ForecastSettings settings_;
  std::size_t lookback_;
  std::span<const Origin> origins_;
  std::vector<float> plain_;
  std::vector<float> normalised_;
  std::vector<Scale> scales_;
  std::vector<float> strips_;  // Each season, over all the windows of a run.
};

// What an error in the window's units counts for, so that training lowers the error in units of load, and yet a large
// series counts for no more than a small one.
inline float Importance(Origin origin, Scale scale) {
  return origin.series->swing > 0 ? scale.spread / origin.series->swing : 1;
}

// The load of the steps after the origin in the window's units, with kGap where it may not be learnt from.
void WriteTruth(Origin origin, Scale scale, std::span<float> truth);

}  // namespace foresail
