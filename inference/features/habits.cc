#include "inference/features/habits.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "inference/features/season_path.h"

namespace foresail {
namespace {

constexpr std::int64_t kStepsMeasured = 2880;

double Ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

// Square roots keep one surge from outweighing all else.
float Tamed(float change) { return std::copysign(std::sqrt(std::abs(change)), change); }

float MeanMove(std::span<const float> loads, std::size_t lag) {
  double sum = 0;
  double count = 0;
  for (std::size_t i = lag; i < loads.size(); ++i) {
    const float move = std::abs(loads[i] - loads[i - lag]);
    if (std::isnan(move)) continue;
    sum += move;
    ++count;
  }
  return static_cast<float>(Ratio(sum, count));
}

// The shares of moves that are none, small and large, and the share of all the distance that the large ones make.
std::array<float, 4> TailsOf(std::span<const float> loads, float usual) {
  std::array<double, 4> sums{};
  double count = 0;
  for (std::size_t i = Habits::kLags.front(); i < loads.size(); ++i) {
    const float move = std::abs(loads[i] - loads[i - Habits::kLags.front()]);
    if (std::isnan(move)) continue;
    ++count;
    sums[0] += move == 0 ? 1 : 0;
    sums[1] += move < usual / 2 ? 1 : 0;
    sums[2] += move > 4 * usual ? 10 : 0;
    sums[3] += move > 4 * usual ? move / usual : 0;
  }
  std::array<float, 4> tails{};
  std::transform(sums.begin(), sums.end(), tails.begin(),
                 [&](double sum) { return static_cast<float>(Ratio(sum, count)); });
  return tails;
}

// Sets a season's changes over some lag against the load's.
class Agreement {
 public:
  void Add(std::span<const float> load, const SeasonPath::Row& season, std::size_t lag) {
    for (std::size_t i = lag; i < load.size(); ++i) {
      const float seen = load[i] - load[i - lag];
      const float foretold = season[i] - season[i - lag];
      if (std::isnan(seen)) continue;
      product_ += Tamed(seen) * Tamed(foretold);
      seen_ += std::abs(seen);
      foretold_ += std::abs(foretold);
      missed_ += std::abs(seen - foretold / 2);
    }
  }

  float Correlation() const { return static_cast<float>(Ratio(product_, std::sqrt(seen_ * foretold_))); }
  // The share of the moves that following the season half way would have explained.
  float Explained() const { return static_cast<float>(std::max(-1.0, Ratio(seen_ - missed_, seen_))); }

 private:
  double product_ = 0;
  double seen_ = 0;
  double foretold_ = 0;
  double missed_ = 0;
};

void MeasureSkills(const Variates& series, Duration step, StepIndex end, std::span<const float> loads, Habits& habits) {
  std::array<Agreement, Habits::kSeasons> close;
  std::array<Agreement, Habits::kSeasons> far;
  for (; loads.size() >= SeasonPath::kLength; end -= SeasonPath::kLength) {
    const SeasonPaths paths = TraceSeasons({&series, end - 1 - SeasonPath::kFuture}, step, 0);
    for (std::size_t i = 0; i < paths.size(); ++i) {
      if (paths[i].turns == 0) continue;
      close[i].Add(loads.last(SeasonPath::kLength), paths[i].usual, 1);
      far[i].Add(loads.last(SeasonPath::kLength), paths[i].usual, 6);
    }
    loads = loads.first(loads.size() - SeasonPath::kLength);
  }
  for (std::size_t i = 0; i < close.size(); ++i)
    habits.skills[i] = {close[i].Correlation(), far[i].Correlation(), far[i].Explained()};
}

}  // namespace

Habits MeasureHabits(const Variates& series, Duration step, StepIndex end) {
  std::vector<float> loads(std::clamp<std::int64_t>(end - series.load.begin(), 0, kStepsMeasured));
  series.load.Copy(end - std::ssize(loads), loads);
  Habits habits;
  for (std::size_t i = 0; i < habits.moves.size(); ++i) habits.moves[i] = MeanMove(loads, Habits::kLags[i]);
  habits.tails = TailsOf(loads, habits.usual_move());
  MeasureSkills(series, step, end, loads, habits);

  std::erase_if(loads, [](float load) { return std::isnan(load); });
  if (loads.empty()) return {};
  habits.steps = static_cast<float>(loads.size());
  const std::array shares{0.0, 0.5, 0.9, 1.0};
  auto sorted_until = loads.begin();
  for (std::size_t i = 0; i < shares.size(); ++i) {
    const auto place = loads.begin() + std::lround(shares[i] * static_cast<double>(loads.size() - 1));
    std::nth_element(std::exchange(sorted_until, place), place, loads.end());
    habits.levels[i] = *place;
  }
  return habits;
}

}  // namespace foresail
