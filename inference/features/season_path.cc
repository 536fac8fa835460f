#include "inference/features/season_path.h"

#include <Eigen/Core>

#include <limits>

namespace foresail {
namespace {

using Column = Eigen::Array<float, SeasonPath::kLength, 1>;

// The sum of some turns, and the two highest and two lowest at each step.
struct Tally {
  static constexpr float kLargest = std::numeric_limits<float>::max();

  Column sum = Column::Zero();
  Column highest = Column::Constant(-kLargest);
  Column second_highest = highest;
  Column lowest = Column::Constant(kLargest);
  Column second_lowest = lowest;

  void Add(const Column& turn) {
    sum += turn;
    second_highest = second_highest.max(highest.min(turn));
    highest = highest.max(turn);
    second_lowest = second_lowest.min(lowest.max(turn));
    lowest = lowest.min(turn);
  }

  Column TrimmedMean(int turns) const {
    const auto count = static_cast<float>(turns);
    if (turns < 3) return sum / count;
    if (turns < 8) return (sum - highest - lowest) / (count - 2);
    return (sum - highest - lowest - second_highest - second_lowest) / (count - 4);
  }
};

// False if too much of it is unknown.
bool CopyTurn(const History& load, StepIndex origin, int skipped, Column& turn) {
  const std::span<float> values(turn.data(), turn.size());
  load.Copy(origin + 1 - SeasonPath::kPast, values);
  if (skipped > 0) load.Copy(origin + 1 + skipped, values.last(SeasonPath::kFuture));
  return !std::isnan(turn.sum()) || (turn.isNaN().count() < SeasonPath::kFuture / 2 && BridgeGaps(values));
}

}  // namespace

SeasonPath TraceSeason(const Season& season, Origin origin, Duration step, int skipped) {
  SeasonPath path;
  Tally tally;
  Column turn;
  for (const std::int64_t back : TurnsOf(season, origin, step, skipped + SeasonPath::kFuture)) {
    if (!CopyTurn(origin.series->load, origin.step - back, skipped, turn)) continue;
    // Going by differences leaves a constant at exactly 0.
    const float last = turn[SeasonPath::kPast - 1];
    const float level = last + (turn.head<SeasonPath::kPast>() - last).mean();
    tally.Add(turn - level);
    path.level += (level - path.level) / static_cast<float>(++path.turns);
  }
  if (path.turns == 0) return path;
  Column::Map(path.usual.data()) = tally.TrimmedMean(path.turns);
  Column::Map(path.highest.data()) = tally.highest;
  Column::Map(path.lowest.data()) = tally.lowest;
  return path;
}

}  // namespace foresail
