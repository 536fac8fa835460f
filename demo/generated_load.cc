#include "demo/generated_load.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

namespace foresail::demo {
namespace {

using namespace std::chrono_literals;

constexpr Duration kDay = 24h;
constexpr Duration kWeek = 7 * kDay;
constexpr Duration kSpacing = 15s;
constexpr Duration kEdge = 2min;
constexpr Duration kPollingPeriod = kWeek / 430;
constexpr unsigned kSeed = 1;

// 1 between two times of day and 0 outside, with steep edges.
double During(Duration from, Duration to, Duration time) {
  return std::clamp(Seconds(std::min(time - from, to - time)) / Seconds(kEdge), 0.0, 1.0);
}

// Days are counted from the opening that comes just after now, which is a Wednesday's.
double ExpectedRate(Duration offset) {
  const Timestamp since_opening{offset - kRampAfter};
  const StepIndex day = StepAt(since_opening, kDay);
  const Duration time = since_opening - StartOf(day, kDay);
  const bool is_weekend = ((day + 2) % 7 + 7) % 7 >= 5;

  const double background = 180 + 70 * std::sin(2 * std::numbers::pi * Seconds(time) / Seconds(kDay));
  const double open = 380 * During(0h, 9h, time);
  const double lunch = 160 * During(3h, 4h, time);
  const double newsletter = 240 * During(11h, 11h + 30min, time);
  // Clients that poll in waves, out of step with the day: no season of it can follow them.
  const double polling = 25 * std::sin(2 * std::numbers::pi * Seconds(offset) / Seconds(kPollingPeriod));
  return background + polling + (is_weekend ? 0.6 : 1) * (open + lunch) + newsletter;
}

}  // namespace

Load GeneratedLoad() {
  std::mt19937 random(kSeed);
  std::normal_distribution<double> normal;
  Samples samples;
  double drift = 0;
  // Four weeks, so that Load keeps a whole one for after now, which loops without a seam.
  for (Duration offset = -kHistory - kWeek; offset <= kWeek; offset += kSpacing) {
    drift = 0.99 * drift + 0.004 * normal(random);
    samples.push_back({Timestamp{offset}, ExpectedRate(offset) * (1 + drift + 0.02 * normal(random))});
  }
  return Load(std::move(samples), kWeek);
}

}  // namespace foresail::demo
