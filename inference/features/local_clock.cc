#include "inference/features/local_clock.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace foresail {
namespace {

using namespace std::chrono_literals;

constexpr Duration kSearched = 28 * 24h;
constexpr std::int64_t kDaysCompared = 7;
constexpr std::int64_t kLeastDaysCompared = 3;
constexpr double kLeastGain = 0.35;  // Of the misfit. Chance gives about a tenth.
constexpr double kLeastOverBestDay = 1.3;

// The load's rises and falls over two bins, by the calendar's clock. Unlike levels, they show when things happen.
struct Changes {
  Duration bin;
  StepIndex first = 0;  // In bins of local time.
  std::vector<float> values;

  std::int64_t PerDay() const { return 24h / bin; }
};

Changes ChangesOf(const Calendar& calendar, const History& load, Duration step, StepIndex end) {
  Changes changes{.bin = step <= 15min ? 15min : step <= 30min ? 30min : 1h};
  const StepIndex begin = std::max(load.begin(), end - kSearched / step);
  const Timestamp start = StartOf(begin, step);
  changes.first = StepAt(start + calendar.OffsetAt(start), changes.bin) + 1;
  std::vector<float> steps(std::max<std::int64_t>(changes.bin / step, 1));
  std::array<float, 2> before{kGap, kGap};
  for (StepIndex bin = changes.first;; ++bin) {
    const Timestamp local = StartOf(bin, changes.bin);
    const StepIndex from = StepAt(local - calendar.OffsetAt(local - calendar.OffsetAt(local)), step);
    if (from + std::ssize(steps) > end) return changes;
    load.Copy(from, steps);
    const float mean = std::reduce(steps.begin(), steps.end()) / static_cast<float>(steps.size());
    changes.values.push_back(mean - before[0]);
    before = {before[1], mean};
  }
}

// The median of the days before `from`, for the day that starts there.
std::vector<float> UsualDayBefore(const Changes& changes, std::int64_t from) {
  std::vector<float> usual(changes.PerDay(), kGap);
  std::vector<float> days;
  for (std::int64_t bin = 0; bin < changes.PerDay(); ++bin) {
    days.clear();
    for (std::int64_t day = 1; day <= std::min(kDaysCompared, (from + bin) / changes.PerDay()); ++day) {
      if (const float value = changes.values[from + bin - day * changes.PerDay()]; !std::isnan(value))
        days.push_back(value);
    }
    if (std::ssize(days) < kLeastDaysCompared) continue;
    std::sort(days.begin(), days.end());
    usual[bin] = days[days.size() / 2];
  }
  return usual;
}

// How much of the misfit from some time on goes if the usual day is moved.
struct Gain {
  double total = 0;  // Nothing, unless it is clear.
  bool is_from_one_day = true;
};

Gain GainOf(const Changes& changes, std::int64_t from, std::vector<float> usual, std::int64_t earlier) {
  std::vector<float> moved = usual;
  std::rotate(moved.begin(), moved.begin() + (earlier + std::ssize(moved)) % std::ssize(moved), moved.end());
  std::vector<double> gain_a_day_ago(usual.size());
  double misfit = 0;
  double gain = 0;
  double best_day = 0;
  std::size_t bin = 0;
  for (const float change : std::span(changes.values).subspan(from)) {
    const float as_it_was = std::abs(change - usual[bin]);
    if (const float saved = as_it_was - std::abs(change - moved[bin]); !std::isnan(saved)) {
      misfit += as_it_was;
      gain += saved;
    }
    best_day = std::max(best_day, gain - std::exchange(gain_a_day_ago[bin], gain));
    if (++bin == usual.size()) bin = 0;
  }
  return {gain > kLeastGain * misfit ? gain : 0, gain < kLeastOverBestDay * best_day};
}

// Whether some place's clocks have just moved so against the calendar's. A load may first show that after a weekend.
bool HaveClocksChanged(const Calendar& calendar, Timestamp time, Duration by) {
  static const std::array kPlaces{Calendar(),
                                  Calendar("Europe/Berlin", {}),
                                  Calendar("America/New_York", {}),
                                  Calendar("America/Santiago", {}),
                                  Calendar("Africa/Cairo", {}),
                                  Calendar("Australia/Sydney", {}),
                                  Calendar("Pacific/Auckland", {})};
  const auto change = [&](const Calendar& place) {
    return place.OffsetAt(time + 24h) - place.OffsetAt(time - 4 * 24h);
  };
  return std::any_of(kPlaces.begin(), kPlaces.end(),
                     [&](const Calendar& place) { return change(place) - change(calendar) == by; });
}

}  // namespace

LocalClock FindClock(const Calendar& calendar, const History& load, Duration step, StepIndex end) {
  LocalClock clock{calendar};
  const Changes changes = ChangesOf(calendar, load, step, end);
  const std::int64_t day = changes.PerDay();
  double best = 0;
  for (std::int64_t from = std::ssize(changes.values) - day; from >= kLeastDaysCompared * day; from -= day / 2) {
    const std::vector<float> usual = UsualDayBefore(changes, from);
    for (const Duration by : {1h, -1h}) {
      const Gain gain = GainOf(changes, from, usual, by / changes.bin);
      if (gain.total <= best) continue;
      const Timestamp local = StartOf(changes.first + from, changes.bin);
      const Timestamp time = local - calendar.OffsetAt(local);
      if (gain.is_from_one_day && !HaveClocksChanged(calendar, time, by)) continue;  // It may be one odd day.
      best = gain.total;
      clock.changed_at = time;
      clock.changed_by = by;
    }
  }
  return clock;
}

}  // namespace foresail
