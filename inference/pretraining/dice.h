#pragma once

#include <cmath>
#include <initializer_list>
#include <numbers>

#include "series/random.h"

namespace foresail::pretraining {

// The distributions that generated loads are drawn from.
class Dice : public Random {
 public:
  using Random::Random;

  bool Chance(double chance) { return Fraction() < chance; }

  // Each order of magnitude is as likely as the next.
  double Scale(double least, double most) { return least * std::pow(most / least, Fraction()); }

  double Pick(std::initializer_list<double> choices) { return std::data(choices)[Below(choices.size())]; }

  // With a mean of 0 and a deviation of 1: a sum of four uniform draws, which is near enough to normal, and quick.
  double Bell() {
    const std::size_t bits = Below(std::size_t{1} << 48);
    const std::size_t sum = (bits & 0xfff) + (bits >> 12 & 0xfff) + (bits >> 24 & 0xfff) + (bits >> 36);
    return (static_cast<double>(sum) / 0xfff - 2) * std::numbers::sqrt3;
  }

  // The time to the next of some events that come at random, with a mean of 1.
  double Wait() { return -std::log(1 - Fraction()); }

  double Poisson(double mean) {
    if (mean > 20) return std::max(0.0, std::round(mean + std::sqrt(mean) * Bell()));
    const double floor = std::exp(-mean);
    double count = 0;
    double product = Fraction();
    while (product > floor) {
      product *= Fraction();
      ++count;
    }
    return count;
  }
};

}  // namespace foresail::pretraining
