#pragma once

#include <optional>

#include "scaling/capacity/signal_curve.h"

// In a replica that queues, the reciprocal of the latency falls in a straight line as the load grows. That line is
// fitted to a curve, and read at its two ends.
namespace foresail {

// The load on each replica at which the goal gives way. It is likely between `low` and `high`.
struct Knee {
  double low = 0;
  double load = 0;
  double high = 0;
  bool was_reached = false;  // Otherwise it is extrapolated.
};

// Where the signal is heading for `limit`. Absent unless it clearly grows with the load.
std::optional<Knee> ExtrapolateKnee(const SignalCurve& curve, double limit);

// The latency with no load. If the line does not fit, it is that of the quietest tenth, which errs towards more pods.
std::optional<double> ExtrapolateServiceTime(const SignalCurve& latencies, int concurrency);

}  // namespace foresail
