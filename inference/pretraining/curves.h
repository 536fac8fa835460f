#pragma once

#include <Eigen/Core>

#include "inference/pretraining/dice.h"

// What generated loads are built from. Lengths and times are in steps.
namespace foresail::pretraining {

using Curve = Eigen::ArrayXd;
using Eigen::Index;

// Noise with a deviation of about 1 that forgets its past in `memory`. With `wildness`, some shocks are far larger.
Curve Wander(Dice& dice, Index length, double memory, double wildness = 0);

// The same, but too slow to turn from one step to the next.
Curve Swell(Dice& dice, Index length, double memory);

// Noise that rings at about `period`, for about `memory`.
Curve Ring(Dice& dice, Index length, double period, double memory);

// 1 and 0 by turns, each for about so long.
Curve Switch(Dice& dice, Index length, double on, double off);

// Something that comes and goes, with a peak of about 1: a spike that fades, a block, a hump or a ramp that is cut off.
Curve Pulse(Dice& dice, double length);

// Adds what falls within `curve`. A start between two steps is shared by them.
void AddAt(Curve& curve, double start, const Curve& pulse, double height);

// The mean of the last `width` steps, with the end taken to come before the start.
Curve Smoothed(const Curve& curve, Index width);

// Reads a curve that repeats, between its steps too.
double ReadRound(const Curve& curve, double at);

}  // namespace foresail::pretraining
