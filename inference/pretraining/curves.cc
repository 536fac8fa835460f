#include "inference/pretraining/curves.h"

#include <algorithm>
#include <complex>

namespace foresail::pretraining {

Curve Wander(Dice& dice, Index length, double memory, double wildness) {
  const double kept = std::exp(-1 / memory);
  const double fresh = std::sqrt(1 - kept * kept);
  Curve curve(length);
  double level = dice.Bell();
  for (double& value : curve) {
    const double shock =
        wildness > 0 && dice.Chance(0.25) ? dice.Bell() * std::exp(wildness * dice.Bell()) : dice.Bell();
    value = level = kept * level + fresh * shock;
  }
  return curve;
}

Curve Swell(Dice& dice, Index length, double memory) {
  const double gain = 1 - std::exp(-1 / (memory * dice.Scale(0.1, 1)));
  Curve curve = Wander(dice, length, memory);
  for (Index i = 1; i < length; ++i) curve[i] = std::lerp(curve[i - 1], curve[i], gain);
  return curve;
}

Curve Ring(Dice& dice, Index length, double period, double memory) {
  const double kept = std::exp(-1 / memory);
  const std::complex<double> turn = std::polar(kept, 2 * std::numbers::pi / period);
  const double fresh = std::sqrt(2 * (1 - kept * kept));
  std::complex<double> state = 1;
  Curve curve(length);
  for (double& value : curve) {
    state = state * turn + std::complex<double>(0, fresh * dice.Bell());
    value = state.real();
  }
  return curve;
}

Curve Switch(Dice& dice, Index length, double on, double off) {
  const double irregularity = dice.Between(0.05, 1.5);
  Curve curve(length);
  bool is_on = dice.Chance(on / (on + off));
  for (Index at = 0; at < length; is_on = !is_on) {
    const double spell = (is_on ? on : off) * std::exp(irregularity * dice.Bell());
    const Index steps = std::clamp<Index>(std::lround(spell), 1, length - at);
    curve.segment(at, steps) = is_on ? 1 : 0;
    at += steps;
  }
  return curve;
}

Curve Pulse(Dice& dice, double length) {
  if (length <= 1) return Curve::Ones(1);
  const auto steps = static_cast<Index>(std::ceil(length));
  const Curve time = Curve::LinSpaced(3 * steps, 0, static_cast<double>(3 * steps - 1));
  const Curve rise =
      dice.Chance(0.5) ? Curve::Ones(time.size()).eval() : 1 - (-(time + 1) / dice.Scale(0.3, length)).exp();
  switch (dice.Below(6)) {
    case 0:
    case 1:
      return rise * (-1.5 * time / length).exp();
    case 2:
      return rise.head(steps);
    case 3:
      return rise * (-(time - length).max(0) / dice.Scale(0.3, length / 2)).exp();
    case 4:
      return (-((time - length) * 2.5 / length).square()).exp();
    default:
      return ((time.head(steps) + 1) / length).pow(dice.Scale(0.2, 1.5));
  }
}

void AddAt(Curve& curve, double start, const Curve& pulse, double height) {
  const double late = start - std::floor(start);
  for (const Index delay : {0, 1}) {
    const Index at = static_cast<Index>(std::floor(start)) + delay;
    const Index first = std::max<Index>(at, 0);
    const Index count = std::min(at + pulse.size(), curve.size()) - first;
    if (count > 0)
      curve.segment(first, count) += height * (delay == 0 ? 1 - late : late) * pulse.segment(first - at, count);
  }
}

Curve Smoothed(const Curve& curve, Index width) {
  width = std::clamp<Index>(width, 1, curve.size());
  Curve smoothed = Curve::Zero(curve.size());
  for (Index back = 0; back < width; ++back) {
    smoothed.tail(curve.size() - back) += curve.head(curve.size() - back);
    smoothed.head(back) += curve.tail(back);
  }
  return smoothed / static_cast<double>(width);
}

double ReadRound(const Curve& curve, double at) {
  const double whole = std::floor(at);
  const Index before = (static_cast<Index>(whole) % curve.size() + curve.size()) % curve.size();
  return std::lerp(curve[before], curve[before + 1 == curve.size() ? 0 : before + 1], at - whole);
}

}  // namespace foresail::pretraining
