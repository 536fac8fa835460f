#pragma once

#include <array>

#include "series/time.h"

namespace foresail {

struct Variates;

// How a load has behaved over its last few thousand steps. One window is too short to show this, and it lets a network
// that has never met the series tell noise from trend, and a season that holds from one that does not.
struct Habits {
  static constexpr std::array kLags{4, 1, 2, 3, 6, 10, 16, 32, 64};
  static constexpr std::size_t kSeasons = 8;
  static constexpr std::size_t kFiguresOfSeason = 3;

  std::array<float, kLags.size()> moves{};  // The mean distance between loads so many steps apart.
  std::array<float, 4> levels{};            // The least, the median, the 90th percentile and the greatest.
  std::array<float, 4> tails{};             // The shares of moves that are none, small and large, and how large.
  std::array<std::array<float, kFiguresOfSeason>, kSeasons> skills{};  // How well each season has foretold them.
  float steps = 0;                                                     // That all this rests on.

  float usual_move() const { return moves.front(); }

  void Persist(auto& archive) { archive(moves, levels, tails, skills, steps); }
};

// Reads only steps before `end`. The series' cycle and clock must have been found.
Habits MeasureHabits(const Variates& series, Duration step, StepIndex end);

}  // namespace foresail
