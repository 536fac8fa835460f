#include "inference/pretraining/generated_load.h"

#include <algorithm>
#include <utility>

#include "inference/pretraining/rhythms.h"
#include "series/series.h"

namespace foresail::pretraining {
namespace {

constexpr Index kMostSteps = 24'000;

Grid DrawGrid(Dice& dice) {
  const double seconds = dice.Chance(0.7) ? 60 : dice.Pick({15, 15, 30, 30, 120, 300, 300, 300, 600, 900, 1800, 3600});
  Grid grid{std::chrono::seconds(std::lround(seconds))};
  grid.first = grid.PerDay() * static_cast<Index>(20'000 + dice.Below(7));
  const double days = seconds > 120 ? dice.Between(10, 40) : dice.Between(4, 18);
  grid.length = std::min(kMostSteps, static_cast<Index>(days * static_cast<double>(grid.PerDay())));
  return grid;
}

double Quantile(Curve curve, double share) {
  const auto place = curve.begin() + static_cast<Index>(share * static_cast<double>(curve.size() - 1));
  std::nth_element(curve.begin(), place, curve.end());
  return *place;
}

// Calls `happen` with the step of each of some events, which are about `apart`.
void AtRandom(Dice& dice, Index length, double apart, const auto& happen) {
  double at = apart * dice.Wait();
  while (at < static_cast<double>(length)) {
    happen(static_cast<Index>(at));
    at += apart * dice.Wait();
  }
}

// The logarithm of growth, drift and shifts of the level.
Curve Drift(Dice& dice, Index length) {
  const double depth = dice.Scale(0.005, 0.25);
  const double memory = dice.Scale(60, 4000);
  Curve drift = depth * (dice.Chance(0.5) ? Swell(dice, length, memory) : Wander(dice, length, memory));
  const double shift = dice.Scale(0.02, 0.5);
  double shifted = 0;
  AtRandom(dice, length, dice.Scale(300, 60'000), [&](Index at) {
    const double to = shifted / 2 + shift * dice.Bell();
    drift.tail(length - at) += to - shifted;
    shifted = to;
  });
  return drift;
}

// Relative to the load. `size` is that of its main part.
Curve Noise(Dice& dice, Index length, double size) {
  const double wildness = dice.Chance(0.4) ? 0 : dice.Between(0.2, 1.1);
  Curve noise = Curve::Zero(length);
  const auto add = [&](const Curve& part, double least, double most) {
    noise += size * dice.Scale(least, most) * part;
  };
  if (dice.Chance(0.85)) add(Wander(dice, length, dice.Scale(0.1, 1.5), wildness), 0.25, 1.5);
  if (dice.Chance(0.75)) add(Wander(dice, length, dice.Scale(2, 100), wildness), 0.15, 3);
  if (dice.Chance(0.3)) add(Swell(dice, length, dice.Scale(4, 80)), 0.3, 10);
  if (dice.Chance(0.12)) {
    const double period = dice.Scale(3, 150);
    add(Ring(dice, length, period, period * dice.Scale(0.5, 30)), 0.5, 10);
  }
  if (dice.Chance(0.1)) {  // What is counted late in one step is counted in the next.
    const Curve late = Wander(dice, length + 1, 0.1, wildness);
    add(late.tail(length) - late.head(length), 0.3, 1.5);
  }
  const double moodiness = dice.Chance(0.3) ? 0 : dice.Between(0, 0.7);
  return noise * (moodiness * Wander(dice, length, dice.Scale(10, 1000))).exp();
}

// Pulses of about one height and length, at no set time. One may bring others.
Curve Surges(Dice& dice, Index length) {
  const double duration = dice.Scale(0.7, dice.Chance(0.5) ? 6 : 200);
  const Curve usual = Pulse(dice, duration);
  const double alike = dice.Fraction();
  const double unevenness = dice.Between(0.1, 1.1);
  const double contagion = dice.Chance(0.4) ? dice.Between(0.2, 0.8) : 0;
  const double roughness = dice.Chance(0.5) ? dice.Scale(0.03, 0.6) : 0;
  Curve surges = Curve::Zero(length);
  AtRandom(dice, length, std::max(6 * duration, dice.Scale(15, 6000)), [&](Index first) {
    auto at = static_cast<double>(first);
    do {
      const Curve pulse = dice.Chance(alike) ? usual : Pulse(dice, duration * dice.Scale(0.25, 4));
      AddAt(surges, at, pulse, std::exp(unevenness * dice.Bell()));
      at += (2 + 3 * duration) * dice.Wait();
    } while (dice.Chance(contagion));
  });
  return surges * (roughness * Wander(dice, length, dice.Scale(0.3, 10))).exp();
}

// What is asked of the service, with a usual level of about 1.
Curve Demand(Dice& dice, const Grid& grid) {
  const Index length = grid.length;
  const Curve life = DailyLife(dice, grid);
  const Curve level = (life + Drift(dice, length)).min(5).max(-7).exp();
  const double noisiness = dice.Scale(0.001, 0.4);
  Curve demand = level;
  // Work that is added to the rest may or may not grow with it.
  const auto add = [&](const Curve& work, double least, double most) {
    const double height = std::min(dice.Scale(least, most) * std::sqrt(0.05 * noisiness), 100.0);
    demand += height * (dice.Chance(0.5) ? work : work * level);
  };
  if (dice.Chance(0.45)) add(DailyJobs(dice, grid), 0.7, 40);
  for (const double chance : {0.55, 0.25, 0.08}) {
    if (dice.Chance(chance)) add(PeriodicJob(dice, grid), 0.2, dice.Chance(0.2) ? 60 : 10);
  }
  for (const double chance : {0.6, 0.25}) {
    if (dice.Chance(chance)) add(Surges(dice, length), 0.7, dice.Chance(0.15) ? 1500 : 30);
  }
  if (dice.Chance(0.25)) demand *= (-dice.Scale(0.03, 1.5) * Surges(dice, length)).exp();
  if (dice.Chance(0.2)) {
    const double on = dice.Scale(3, 500);
    const Curve busy = Switch(dice, length, on, on * dice.Scale(0.5, 30));
    add(Smoothed(busy, static_cast<Index>(dice.Scale(1, 5))), 1, 600);
  }
  demand = demand.max(1e-4);
  // A sum of many users is the steadier the larger it is.
  const Curve shakiness = (-dice.Pick({0, 0, 0.3, 0.5, 0.8}) * (demand / level.mean()).log()).exp().min(4);
  return demand * (shakiness * Noise(dice, length, noisiness)).min(4).exp();
}

// Nothing is served for a while, and then those who waited come back.
void AddOutages(Dice& dice, Curve& load) {
  AtRandom(dice, load.size(), dice.Scale(1500, 20'000), [&](Index at) {
    const Index steps = std::min(static_cast<Index>(dice.Scale(1, 150)), load.size() - at);
    const double before = load[at];
    load.segment(at, steps) *= dice.Chance(0.5) ? 0 : dice.Between(0, 0.7);
    const Curve rush = Pulse(dice, dice.Scale(1, 15));
    if (dice.Chance(0.5)) AddAt(load, static_cast<double>(at + steps), rush, before * dice.Scale(0.1, 2));
  });
}

// What the service makes of the demand.
Curve Served(Dice& dice, Curve load) {
  if (dice.Chance(0.15)) AddOutages(dice, load);
  if (dice.Chance(0.12)) {
    load = load.min(Quantile(load, 1 - dice.Scale(0.003, 0.4)));
    load *= 1 + dice.Scale(1e-4, 0.02) * Wander(dice, load.size(), 0.5);
  }
  if (dice.Chance(0.07)) load = (load - Quantile(load, dice.Between(0.1, 0.9))).max(0);
  if (dice.Chance(0.08)) {
    const double busy = dice.Scale(1, 300);
    load *= Switch(dice, load.size(), busy, busy * dice.Scale(0.3, 30));
  }
  return load;
}

// Its source is renewed less often than it is read.
void RepeatStaleValues(Dice& dice, Curve& load) {
  const double every = dice.Chance(0.3) ? dice.Pick({2, 2, 4, 5}) : dice.Scale(1.05, 3);
  const double unevenness = dice.Chance(0.4) ? 0 : dice.Between(0.05, 0.35);
  double renewed_at = 0;
  for (Index i = 1; i < load.size(); ++i) {
    if (static_cast<double>(i) < renewed_at) load[i] = load[i - 1];
    while (renewed_at <= static_cast<double>(i)) renewed_at += every * std::exp(unevenness * dice.Bell());
  }
}

// What a query shows of it.
Curve Measured(Dice& dice, Curve load) {
  load /= load.mean() + 1e-9;
  if (dice.Chance(0.25)) {
    const double mean = dice.Scale(0.3, 3000);
    for (double& value : load) value = dice.Poisson(mean * value);
  } else if (dice.Chance(0.12)) {
    load = (load * dice.Scale(4, 200)).round();
  }
  if (dice.Chance(0.2)) load = Smoothed(load, static_cast<Index>(dice.Scale(2, 9)));
  if (dice.Chance(0.08)) RepeatStaleValues(dice, load);
  load *= dice.Scale(0.01, 1e4);
  if (dice.Chance(0.25)) {
    const double longest = dice.Scale(2, 600);
    AtRandom(dice, load.size(), longest * dice.Scale(5, 500), [&](Index at) {
      load.segment(at, std::min(static_cast<Index>(dice.Scale(1, longest)), load.size() - at)) = kGap;
    });
  }
  return load;
}

}  // namespace

GeneratedLoad GenerateLoad(Dice& dice) {
  const Grid grid = DrawGrid(dice);
  Curve demand = Demand(dice, grid);
  if (dice.Chance(0.1)) {  // Another kind of client arrives.
    const auto steps = static_cast<Index>(dice.Below(grid.length));
    const double weight = dice.Scale(0.3, 3);
    demand.tail(steps) += weight * Demand(dice, grid).tail(steps);
  }
  const Eigen::ArrayXf load = Measured(dice, Served(dice, std::move(demand))).cast<float>();
  return {grid.step, grid.first, {load.begin(), load.end()}};
}

}  // namespace foresail::pretraining
