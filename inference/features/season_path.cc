#include "inference/features/season_path.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "inference/features/sums.h"
#include "series/vectorised.h"

namespace foresail {
namespace {

using Row = SeasonPath::Row;

// One turn of a season, from its own level.
struct Turn {
  Row changes;
  float level;  // A gap, if too much of the turn is unknown.
};

void ReadTurn(const History& load, StepIndex origin, int skipped, Turn& turn) {
  const std::span<float> values(turn.changes);
  load.Copy(origin + 1 - SeasonPath::kPast, values);
  if (skipped > 0) load.Copy(origin + 1 + skipped, values.last(SeasonPath::kFuture));
  turn.level = kGap;
  if (std::isnan(Mean(values))) {
    if (std::ranges::count_if(values, [](float value) { return std::isnan(value); }) >= SeasonPath::kFuture / 2) return;
    BridgeGaps(values);
  }
  // Going by differences leaves a constant at exactly 0.
  const float last = values[SeasonPath::kPast - 1];
  for (float& value : values) value -= last;
  const float mean = Mean(values.first(SeasonPath::kPast));
  for (float& value : values) value -= mean;
  turn.level = last + mean;
}

// The turns that have been read for one origin. Its seasons have many in common.
class Turns {
 public:
  Turns(Origin origin, int skipped) : origin_(origin), skipped_(skipped) {}

  const Turn& At(std::int64_t back) {
    const std::size_t slot = static_cast<std::uint64_t>(back) % kSlots;
    if (std::exchange(backs_[slot], back) != back)
      ReadTurn(origin_.series->load, origin_.step - back, skipped_, turns_[slot]);
    return turns_[slot];
  }

 private:
  static constexpr std::size_t kSlots = 101;  // A prime, so that the multiples of a period fall in different ones.

  Origin origin_;
  int skipped_;
  std::array<std::int64_t, kSlots> backs_{};
  std::array<Turn, kSlots> turns_;
};

// The sum of some turns, and the two highest and two lowest at each step.
struct Tally {
  Tally() {
    highest.fill(std::numeric_limits<float>::lowest());
    second_highest = highest;
    lowest.fill(std::numeric_limits<float>::max());
    second_lowest = lowest;
  }

  void Add(const Row& turn) {
#pragma omp simd
    for (std::size_t i = 0; i < SeasonPath::kLength; ++i) {
      const float value = turn[i];
      sum[i] += value;
      second_highest[i] = Higher(second_highest[i], Lower(highest[i], value));
      highest[i] = Higher(highest[i], value);
      second_lowest[i] = Lower(second_lowest[i], Higher(lowest[i], value));
      lowest[i] = Lower(lowest[i], value);
    }
  }

  Row TrimmedMean(int turns) const {
    Row mean = sum;
    const auto leave_out = [&](const Row& high, const Row& low) {
      for (std::size_t i = 0; i < mean.size(); ++i) mean[i] = mean[i] - high[i] - low[i];
      return 2;
    };
    int count = turns;
    if (turns >= 3) count -= leave_out(highest, lowest);
    if (turns >= 8) count -= leave_out(second_highest, second_lowest);
    for (float& value : mean) value /= static_cast<float>(count);
    return mean;
  }

  // std::max gives a reference, and GCC does not vectorise a choice between two of them.
  static float Higher(float a, float b) { return a > b ? a : b; }
  static float Lower(float a, float b) { return a < b ? a : b; }

  Row sum{};
  Row highest{};
  Row second_highest{};
  Row lowest{};
  Row second_lowest{};
};

}  // namespace

FORESAIL_VECTORISED SeasonPaths TraceSeasons(Origin origin, Duration step, int skipped) {
  using namespace std::chrono_literals;
  const Duration cycle = origin.series->cycle;
  // Few turns follow a change soon, and many average the noise away.
  const std::array<Season, Habits::kSeasons> seasons{
      {{24h, 14}, {24h, 3}, kYesterday, {24h, 6, true}, kUsualWeek, {cycle, 3}, {cycle, 12}, {1h, 30}}};
  Turns turns(origin, skipped);
  SeasonPaths paths;
  for (std::size_t i = 0; i < seasons.size(); ++i) {
    SeasonPath& path = paths[i];
    Tally tally;
    const std::vector<std::int64_t> backs = TurnsOf(seasons[i], origin, step, skipped + SeasonPath::kFuture);
    for (const std::int64_t back : backs)
      origin.series->load.Prefetch(origin.step - back + 1 - SeasonPath::kPast, SeasonPath::kLength);
    for (const std::int64_t back : backs) {
      const Turn& turn = turns.At(back);
      if (std::isnan(turn.level)) continue;
      tally.Add(turn.changes);
      path.level += (turn.level - path.level) / static_cast<float>(++path.turns);
    }
    if (path.turns == 0) continue;
    path.usual = tally.TrimmedMean(path.turns);
    path.highest = tally.highest;
    path.lowest = tally.lowest;
  }
  return paths;
}

}  // namespace foresail
