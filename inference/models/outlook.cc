#include "inference/models/outlook.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "inference/features/seasons.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

constexpr Duration kResolution = 10min;
constexpr Duration kJudgedOver = 7 * 24h;

// What a season said of each step of the last week.
std::vector<float> Hindcast(const Season& season, Origin origin, Duration step) {
  std::vector<float> usual(StepsIn(kJudgedOver, step));
  // An hour at a time, as a holiday has other turns than the days around it.
  for (std::span<float> rest = usual; !rest.empty();) {
    const auto hour = rest.last(std::min<std::size_t>(StepsIn(1h, step), rest.size()));
    CopySeason(season, origin, step, 0, hour);
    origin.step -= std::ssize(hour);
    rest = rest.first(rest.size() - hour.size());
  }
  return usual;
}

bool WeekBeatsDay(std::span<const float> load, std::span<const float> by_week, std::span<const float> by_day,
                  Duration step) {
  double advantage = 0;
  std::int64_t compared = 0;
  for (std::size_t i = 0; i < load.size(); ++i) {
    const float gain = std::abs(load[i] - by_day[i]) - std::abs(load[i] - by_week[i]);
    if (std::isnan(gain)) continue;
    advantage += gain;
    ++compared;
  }
  return compared * step >= kJudgedOver / 2 && advantage > 0;
}

std::optional<Band> RelativeMisses(std::span<const float> load, std::span<const float> usual, float floor) {
  std::vector<float> misses;
  for (std::size_t i = 0; i < load.size(); ++i) {
    if (const float miss = (load[i] - usual[i]) / (usual[i] + floor); !std::isnan(miss)) misses.push_back(miss);
  }
  if (misses.empty()) return std::nullopt;
  const auto quantile = [&](float share) {
    const auto place = misses.begin() + static_cast<std::int64_t>(share * static_cast<float>(misses.size() - 1));
    std::nth_element(misses.begin(), place, misses.end());
    return *place;
  };
  return Band{quantile(kQuantiles[0]), quantile(kQuantiles[1]), quantile(kQuantiles[2])};
}

}  // namespace

Forecast Outlook::ToForecast() const {
  Forecast forecast{origin, step};
  forecast.bands.reserve(usual.size());
  for (const float load : usual) {
    const auto bound = [&](float miss) { return std::max(0.0F, load + miss * (load + floor)); };
    forecast.bands.push_back({bound(misses.p50), bound(misses.p90), bound(misses.p99)});
  }
  return forecast;
}

std::optional<Outlook> MakeOutlook(Origin origin, Duration step, Duration length) {
  std::vector<float> load(StepsIn(kJudgedOver, step));
  origin.series->load.Copy(origin.step + 1 - std::ssize(load), load);
  const std::vector<float> by_day = Hindcast(kUsualDay, origin, step);
  const std::vector<float> by_week = Hindcast(kUsualWeek, origin, step);
  const bool weekly = WeekBeatsDay(load, by_week, by_day, step);
  const float peak = std::reduce(load.begin(), load.end(), 0.0F, [](float a, float b) { return std::fmax(a, b); });
  const float floor = std::max(peak / 10, std::numeric_limits<float>::min());
  const std::optional<Band> misses = RelativeMisses(load, weekly ? by_week : by_day, floor);
  if (!misses) return std::nullopt;

  const std::int64_t steps_each = StepsIn(kResolution, step);
  Outlook outlook{.step = steps_each * step, .misses = *misses, .floor = floor};
  outlook.origin = StepAt(StartOf(origin.step, step), outlook.step) - 1;
  outlook.usual.resize(StepsIn(length, outlook.step) + 1);
  std::vector<float> steps(steps_each);
  for (std::int64_t i = 0; i < std::ssize(outlook.usual); ++i) {
    const auto ahead = static_cast<int>((outlook.origin + 2 + i) * steps_each - 1 - origin.step);
    CopySeason(weekly ? kUsualWeek : kUsualDay, origin, step, ahead, steps);
    outlook.usual[i] =
        BridgeGaps(steps) ? std::reduce(steps.begin(), steps.end()) / static_cast<float>(steps_each) : kGap;
  }
  return BridgeGaps(outlook.usual) ? std::optional(std::move(outlook)) : std::nullopt;
}

}  // namespace foresail
