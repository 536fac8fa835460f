#include "exporter/read/curve.h"

namespace foresail {
namespace {

// Prometheus looks back 5 minutes for a sample, so a longer step needs several.
constexpr Duration kLongestGap = std::chrono::minutes(4);

}  // namespace

std::vector<Sample> Curve(const SeriesStatus& series, Bound bound, Timestamp first, Timestamp last) {
  std::vector<Sample> curve;
  Timestamp time = first;
  const auto follow = [&](const Forecast& part) {
    while (time < part.End() && time <= last) {
      curve.push_back({time, part.At(time)[bound]});
      time = std::min(time + kLongestGap, StartOf(StepAt(time, part.step) + 1, part.step));
    }
  };
  follow(*series.forecast);
  if (series.outlook && time <= last) follow(series.outlook->ToForecast());
  // Or Prometheus would repeat the last value for 5 minutes more.
  if (!curve.empty() && time <= last) curve.push_back({time, std::bit_cast<double>(kStaleMarkerBits)});
  return curve;
}

}  // namespace foresail
