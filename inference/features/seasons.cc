#include "inference/features/seasons.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace foresail {
namespace {

constexpr Duration kDay = std::chrono::days(1);
constexpr std::size_t kBlock = 48;
using Row = std::array<float, kBlock>;

// Inlined into the sort, GCC would fuse it with the next pair's loop, and then vectorise neither.
[[gnu::noinline]] void OrderColumns(Row& __restrict above, Row& __restrict below) {
  for (std::size_t i = 0; i < kBlock; ++i) {
    const float a = above[i];
    const float b = below[i];
    above[i] = a < b ? a : b;
    below[i] = a > b ? a : b;
  }
}

// Sorts each column, with gaps last. Every loop runs along a row, so that the compiler can vectorise it.
void SortColumns(std::span<Row> rows) {
  for (Row& row : rows) {
    for (float& value : row) value = std::isnan(value) ? std::numeric_limits<float>::infinity() : value;
  }
  for (std::size_t sorted = 1; sorted < rows.size(); ++sorted) {
    for (std::size_t row = sorted; row > 0; --row) OrderColumns(rows[row - 1], rows[row]);
  }
}

float MedianOfColumn(std::span<const Row> sorted, std::size_t column) {
  std::size_t count = sorted.size();
  while (count > 0 && std::isinf(sorted[count - 1][column])) --count;
  return count == 0 ? kGap : (sorted[(count - 1) / 2][column] + sorted[count / 2][column]) / 2;
}

}  // namespace

std::vector<std::int64_t> TurnsOf(const Season& season, Origin origin, Duration step, int ahead) {
  const LocalClock& clock = origin.series->clock;
  const Timestamp end = StartOf(origin.step + ahead, step);
  const auto today = std::chrono::floor<std::chrono::days>(clock.At(end));
  const bool by_clock = season.period >= kDay;
  const bool holiday = by_clock && clock.calendar.IsHoliday(today);
  const Duration period = holiday ? kDay : season.period;
  const auto is_alike = [&](Calendar::Day day) {
    if (holiday || season.like_days) return clock.calendar.IsDayOff(day) == clock.calendar.IsDayOff(today);
    return !clock.calendar.IsHoliday(day);
  };
  const Duration offset = clock.OffsetAt(end);
  const Duration held = end - StartOf(origin.series->load.begin(), step);
  std::vector<std::int64_t> turns;
  turns.reserve(season.turns);
  for (Duration back = std::max<std::int64_t>(1, ahead * step / period) * period;
       back <= held && std::ssize(turns) < season.turns; back += period) {
    if (by_clock && !is_alike(today - std::chrono::floor<std::chrono::days>(back))) continue;
    const Duration elapsed = by_clock ? back - offset + clock.OffsetAt(end - back) : back;
    if (const std::int64_t steps = (elapsed + step / 2) / step; steps >= ahead) turns.push_back(steps);
  }
  return turns;
}

void CopySeason(const Season& season, Origin origin, Duration step, int ahead, std::span<float> out) {
  const std::vector<std::int64_t> turns = TurnsOf(season, origin, step, ahead);
  const StepIndex first = origin.step + ahead + 1 - std::ssize(out);
  if (turns.size() == 1) return origin.series->load.Copy(first - turns.front(), out);
  for (const std::int64_t back : turns) origin.series->load.Prefetch(first - back, std::ssize(out));
  std::array<Row, kMostTurns> storage;
  const auto rows = std::span(storage).first(turns.size());
  for (std::size_t done = 0; done < out.size(); done += kBlock) {
    for (std::size_t turn = 0; turn < turns.size(); ++turn) {
      origin.series->load.Copy(first + static_cast<StepIndex>(done) - turns[turn], rows[turn]);
    }
    SortColumns(rows);
    for (std::size_t i = 0; i < std::min(kBlock, out.size() - done); ++i) out[done + i] = MedianOfColumn(rows, i);
  }
}

}  // namespace foresail
