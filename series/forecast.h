#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "series/time.h"

namespace foresail {

enum class Bound { kP50, kP90, kP99 };

inline constexpr std::array kBounds{Bound::kP50, Bound::kP90, Bound::kP99};
inline constexpr std::array kQuantiles{0.5F, 0.9F, 0.99F};

constexpr std::string_view NameOf(Bound bound) {
  return std::array{"p50", "p90", "p99"}[static_cast<std::size_t>(bound)];
}

// The load that one step will stay under with a chance of 50%, 90% and 99%.
struct Band {
  float p50 = 0;
  float p90 = 0;
  float p99 = 0;

  constexpr float operator[](Bound bound) const { return std::array{p50, p90, p99}[static_cast<std::size_t>(bound)]; }
  bool operator==(const Band&) const = default;
  void Persist(auto& archive) { archive(p50, p90, p99); }
};

// The load that one step will stay under with each of these chances.
inline constexpr std::array kChances{0.1F, 0.5F, 0.75F, 0.9F, 0.97F, 0.99F, 0.997F};

struct Distribution {
  static constexpr std::size_t kP50 = 1;
  static constexpr std::size_t kP90 = 3;
  static constexpr std::size_t kP99 = 5;

  std::array<float, kChances.size()> loads{};

  static constexpr Distribution Certain(float load) { return {{load, load, load, load, load, load, load}}; }

  constexpr float median() const { return loads[kP50]; }
  constexpr Band band() const { return {loads[kP50], loads[kP90], loads[kP99]}; }
  bool operator==(const Distribution&) const = default;
  void Persist(auto& archive) { archive(loads); }
};

// A band for each of one or more steps after `origin`, the last step that it saw. All are finite, ordered and not
// negative. A time outside them reads the nearest.
struct Forecast {
  StepIndex origin = 0;
  Duration step{};
  std::vector<Band> bands;
  std::vector<Distribution> distributions;  // What the bands are taken from. An outlook has none.

  Timestamp Start() const { return StartOf(origin + 1, step); }
  Timestamp End() const { return Start() + std::ssize(bands) * step; }

  const Band& At(Timestamp time) const { return bands[IndexAt(time)]; }

  // The steps that [from, to] touches.
  std::span<const Band> Over(Timestamp from, Timestamp to) const {
    return std::span(bands).subspan(IndexAt(from), IndexAt(to) - IndexAt(from) + 1);
  }

  std::span<const Distribution> DistributionsOver(Timestamp from, Timestamp to) const {
    return std::span(distributions).subspan(IndexAt(from), IndexAt(to) - IndexAt(from) + 1);
  }

  // The highest value of a bound over those.
  double Peak(Bound bound, Timestamp from, Timestamp to) const {
    float peak = 0;
    for (const Band& band : Over(from, to)) peak = std::max(peak, band[bound]);
    return peak;
  }

  // Likewise, its mean.
  double Mean(Bound bound, Timestamp from, Timestamp to) const {
    double sum = 0;
    for (const Band& band : Over(from, to)) sum += band[bound];
    return sum / static_cast<double>(Over(from, to).size());
  }

  void Persist(auto& archive) { archive(origin, step, bands, distributions); }

 private:
  std::int64_t IndexAt(Timestamp time) const {
    return std::clamp<std::int64_t>(StepAt(time, step) - origin - 1, 0, std::ssize(bands) - 1);
  }
};

}  // namespace foresail
