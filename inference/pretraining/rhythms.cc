#include "inference/pretraining/rhythms.h"

namespace foresail::pretraining {
namespace {

// Often a round one.
double TimeOfDay(Dice& dice, const Grid& grid) {
  const double unit = dice.Pick({1, 1, 10, 30, 60, 60});
  return std::floor(grid.Minutes(unit * std::floor(dice.Between(0, 1440 / unit))));
}

Curve ShapeOfDay(Dice& dice, const Grid& grid) {
  const Index day = grid.PerDay();
  const Curve angle = Curve::LinSpaced(day + 1, 0, 2 * std::numbers::pi).head(day);
  Curve shape = Curve::Zero(day);
  const double falloff = dice.Between(0.9, 2.2);
  const int waves = static_cast<int>(dice.Scale(2, 30));
  for (int wave = 1; wave <= waves; ++wave) {
    const double height = dice.Bell() * std::pow(wave, -falloff);
    shape += height * (wave * angle + dice.Between(0, 2 * std::numbers::pi)).sin();
  }
  shape *= (dice.Chance(0.15) ? 0 : dice.Scale(0.04, 1.1)) / std::sqrt(shape.square().mean() + 1e-9);

  const int blocks = dice.Chance(0.45) ? static_cast<int>(dice.Scale(1, 12)) : 0;
  const double tallest = dice.Scale(0.05, 3);
  for (int i = 0; i < blocks; ++i) {
    Curve two_days = Curve::Zero(2 * day);
    const Curve block = Curve::Ones(1 + static_cast<Index>(grid.Minutes(dice.Scale(10, 720))));
    AddAt(two_days, TimeOfDay(dice, grid), block, tallest * dice.Between(-0.5, 1) / std::sqrt(i + 1));
    shape += Smoothed(two_days.head(day) + two_days.tail(day), std::lround(grid.Minutes(dice.Scale(0.5, 40))));
  }
  if (dice.Chance(0.35)) {
    const double depth = dice.Scale(0.002, 0.12);
    shape += depth * Wander(dice, day, dice.Scale(0.3, 30), 0.5);
  }
  return shape - shape.mean();
}

// Opening hours: a few times the night's load, or many, within minutes.
Curve ShapeOfBusinessDay(Dice& dice, const Grid& grid) {
  const Index day = grid.PerDay();
  Curve two_days = Curve::Zero(2 * day);
  const double height = dice.Scale(0.4, 25);
  for (int spell = static_cast<int>(dice.Scale(1, 5)); spell > 0; --spell) {
    const Index length = 1 + static_cast<Index>(grid.Minutes(dice.Scale(20, 720)));
    const Curve time = Curve::LinSpaced(length, 1, static_cast<double>(length));
    const Curve rise = time / grid.Minutes(dice.Scale(0.5, 20));
    const Curve block = rise.min(time.reverse() / grid.Minutes(dice.Scale(0.5, 40))).min(1);
    AddAt(two_days, TimeOfDay(dice, grid), block, height * dice.Between(0.4, 1));
  }
  const Curve shape = (two_days.head(day) + two_days.tail(day)).log1p();
  return shape - shape.mean() + dice.Scale(0.01, 0.5) * ShapeOfDay(dice, grid);
}

// How one run of a job differs from the next.
class Runs {
 public:
  Runs(Dice& dice, double longest_delay)
      : dice_(dice),
        missed_(dice.Chance(0.3) ? dice.Scale(0.02, 0.5) : 0),
        unevenness_(dice.Scale(0.02, 0.6)),
        delay_(dice.Chance(0.4) ? dice.Scale(0.1, longest_delay) : 0) {}

  void Add(Curve& curve, double start, const Curve& pulse, double height) {
    if (dice_.Chance(missed_)) return;
    const double delay = delay_ * std::abs(dice_.Bell());
    AddAt(curve, start + delay, pulse, height * std::exp(unevenness_ * dice_.Bell()));
  }

 private:
  Dice& dice_;
  double missed_;
  double unevenness_;
  double delay_;
};

}  // namespace

Curve DailyLife(Dice& dice, const Grid& grid) {
  const Index day = grid.PerDay();
  const bool is_business = dice.Chance(0.25);
  const Curve working_day = is_business ? ShapeOfBusinessDay(dice, grid) : ShapeOfDay(dice, grid);
  Curve day_off = working_day;
  if (dice.Chance(is_business ? 0.65 : 0.45)) {
    const double likeness = dice.Chance(0.5) ? 0 : dice.Fraction();
    day_off = working_day.minCoeff() + likeness * (working_day - working_day.minCoeff());
    if (dice.Chance(0.3)) day_off += dice.Fraction() * ShapeOfDay(dice, grid);
  }
  // The place's days start when its load is lowest, which need not be near midnight in UTC.
  Index dawn = 0;
  working_day.minCoeff(&dawn);
  if (dawn > day / 2) dawn -= day;
  if (working_day[0] < working_day.mean() && dice.Chance(0.6)) dawn = 0;

  const double odd_days = dice.Chance(0.4) ? dice.Scale(0.03, 0.2) : 0;
  const double unpunctuality = dice.Chance(0.5) ? grid.Minutes(dice.Scale(0.2, 25)) : 0;
  const Curve delay = unpunctuality * Swell(dice, grid.length, static_cast<double>(day));
  Curve life(grid.length);
  bool is_off = false;
  for (Index i = 0; i < grid.length; ++i) {
    if (i == 0 || (i - dawn) % day == 0) {
      const std::chrono::weekday weekday(
          std::chrono::floor<std::chrono::days>(StartOf(grid.first + i - dawn, grid.step)));
      is_off = (weekday.iso_encoding() >= 6) != dice.Chance(weekday.iso_encoding() >= 6 ? odd_days / 4 : odd_days);
    }
    life[i] = ReadRound(is_off ? day_off : working_day, static_cast<double>(i) - delay[i]);
  }
  const double unevenness = dice.Scale(0.01, 0.25);
  return life * (1 + unevenness * Swell(dice, grid.length, grid.Minutes(dice.Scale(120, 4000))));
}

Curve DailyJobs(Dice& dice, const Grid& grid) {
  Curve curve = Curve::Zero(grid.length);
  const auto day = static_cast<double>(grid.PerDay());
  const double usual_length = dice.Scale(1, 40);
  const int jobs = static_cast<int>(dice.Scale(1, 40));
  for (int job = 0; job < jobs; ++job) {
    const Curve pulse = Pulse(dice, grid.Minutes(usual_length * dice.Scale(0.3, 3)));
    const double height = dice.Scale(0.15, 1.5) * (dice.Chance(0.1) ? -0.3 : 1);
    const double time = TimeOfDay(dice, grid);
    const Index every = dice.Chance(0.06) ? 7 : 1;
    const Index days = grid.length / grid.PerDay() + 1;
    // Some are added or removed on the way.
    const auto from = static_cast<Index>(dice.Below(dice.Chance(0.1) ? days : every));
    const Index until = dice.Chance(0.1) ? static_cast<Index>(dice.Below(days)) : days;
    Runs runs(dice, 6);
    for (Index on = from; on < until; on += every) runs.Add(curve, static_cast<double>(on) * day + time, pulse, height);
  }
  return curve;
}

Curve PeriodicJob(Dice& dice, const Grid& grid) {
  const bool by_clock = dice.Chance(0.75);
  const double minutes = dice.Pick({1, 2, 3, 5, 5, 5, 10, 10, 15, 20, 30, 30, 60, 60, 60, 60, 120, 180, 240, 360});
  const double period = std::max(2.0, by_clock ? grid.Minutes(minutes) : dice.Scale(3, 300));
  Curve pulse = Pulse(dice, dice.Scale(0.7, std::max(1.0, 0.7 * period)));
  if (dice.Chance(0.25)) pulse = Wander(dice, std::lround(period), dice.Scale(0.2, period / 4 + 0.2), 0.7) / 2;
  if (dice.Chance(0.1)) pulse = -pulse / 2;

  const double drift = by_clock || dice.Chance(0.3) ? 0 : dice.Scale(0.002, 0.2);
  Curve curve = Curve::Zero(grid.length);
  Runs runs(dice, std::max(0.1, period / 15));
  double start = by_clock && dice.Chance(0.6) ? dice.Pick({0, 0, 1}) : std::floor(dice.Between(0, period));
  while (start < static_cast<double>(grid.length)) {
    runs.Add(curve, start, pulse, 1);
    start += period * std::exp(drift * dice.Bell());
  }
  const double unevenness = dice.Scale(0.02, 0.6);
  curve *= (unevenness * Swell(dice, grid.length, period * dice.Scale(2, 200))).exp();
  if (dice.Chance(0.15)) curve *= Switch(dice, grid.length, period * dice.Scale(10, 500), period * dice.Scale(10, 200));
  return curve;
}

}  // namespace foresail::pretraining
