#pragma once

#include <span>
#include <vector>

#include "inference/features/variates.h"

namespace foresail {

// Something that repeats: its last few turns say what usually happens at a point of it.
struct Season {
  Duration period;
  int turns;
  bool like_days = false;  // Only working days count for a working day, and only days off for a day off.
};

inline constexpr Season kYesterday{std::chrono::days(1), 1};
inline constexpr Season kUsualDay{std::chrono::days(1), 7};
inline constexpr Season kUsualWeek{std::chrono::weeks(1), 3};

// How many steps back each turn lies, for a stretch that ends `ahead` steps after the origin. All have ended by the
// origin. Days and weeks go by the series' clock. A holiday is no turn for an ordinary day, and its own are days off.
std::vector<std::int64_t> TurnsOf(const Season& season, Origin origin, Duration step, int ahead);

// The median of at most kMostTurns over that stretch, with gaps where they say nothing.
inline constexpr int kMostTurns = 7;
void CopySeason(const Season& season, Origin origin, Duration step, int ahead, std::span<float> out);

}  // namespace foresail
