#pragma once

#include <span>
#include <vector>

#include "inference/features/season_path.h"
#include "inference/features/window.h"

namespace foresail {

// What the MLP sees of a batch of origins, for some of the steps of one stretch of the horizon. Loads are taken from
// the last one, in units of how far the load has been moving, so that every series looks alike.
class MlpInput {
 public:
  static constexpr int kStretch = 16;  // A longer horizon is forecast a stretch at a time.
  static constexpr std::size_t kSeasons = Habits::kSeasons;
  static constexpr std::size_t kSmoothings = 6;
  static constexpr std::size_t kLevels = 4;
  static constexpr int kStepSize = 64;
  static int SummarySize(int inputs);

  // Where each of several ways to smooth the last steps would put the present, from its own value.
  using Smoothings = std::array<float, kSmoothings>;

  // What a forecast is mixed from, all in the origin's units.
  struct Ingredients {
    Scale scale;
    Smoothings of_load;
    std::array<Smoothings, kSeasons> of_seasons;
    std::array<float, kLevels> levels;  // That the load may return to.
  };
  using SeasonChanges = std::array<float, kSeasons>;  // From the origin to one step.

  // `steps` count from 0 within the stretch.
  void Read(const ForecastSettings& settings, std::span<const Origin> origins, int stretch, std::span<const int> steps);

  std::span<const float> summaries() const { return summaries_; }  // [origins, SummarySize]
  std::span<const float> steps() const { return steps_; }          // [origins, steps, kStepSize]
  std::span<const Ingredients> ingredients() const { return ingredients_; }
  std::span<const SeasonChanges> changes() const { return changes_; }  // [origins, steps]

 private:
  std::vector<float> summaries_;
  std::vector<float> steps_;
  std::vector<Ingredients> ingredients_;
  std::vector<SeasonChanges> changes_;
};

}  // namespace foresail
