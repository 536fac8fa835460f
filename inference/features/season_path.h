#pragma once

#include <array>

#include "inference/features/seasons.h"

namespace foresail {

// What a season's turns did in the steps up to an origin, and in some after it. Each turn is taken from its own level,
// so that a busy day and a quiet one agree on the shape.
struct SeasonPath {
  static constexpr int kPast = 28;
  static constexpr int kFuture = 20;
  static constexpr int kLength = kPast + kFuture;
  using Row = std::array<float, kLength>;

  int turns = 0;    // With none, the rest is 0.
  float level = 0;  // Their mean level.
  Row usual{};      // A mean that leaves out the extremes, so that one odd turn is not repeated.
  Row highest{};
  Row lowest{};
};

using SeasonPaths = std::array<SeasonPath, Habits::kSeasons>;

// The seasons that the MLP reads. The future starts `skipped` steps after the origin's next.
SeasonPaths TraceSeasons(Origin origin, Duration step, int skipped);

}  // namespace foresail
