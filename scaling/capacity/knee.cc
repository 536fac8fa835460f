#include "scaling/capacity/knee.h"

#include <algorithm>
#include <cmath>

namespace foresail {
namespace {

constexpr std::size_t kFewestPoints = 4;

// The reciprocal of the signal, by weighted least squares.
struct Line {
  double mean_load = 0;
  double at_mean = 0;
  double slope = 0;
  double slope_error = 0;

  double AtNoLoad(double errors = 0) const { return at_mean - (slope + errors * slope_error) * mean_load; }
  double LoadAt(double signal, double errors = 0) const {
    return mean_load + (1 / signal - at_mean) / (slope + errors * slope_error);
  }
};

// Absent unless it falls by clearly more than its error.
std::optional<Line> FitLine(std::vector<SignalCurve::Point> points) {
  constexpr double kClearly = 3;
  std::erase_if(points, [](const SignalCurve::Point& point) { return point.signal <= 0; });
  if (points.size() < kFewestPoints) return std::nullopt;
  const auto mean = [&](const auto& value_of) {
    double sum = 0;
    double weight = 0;
    for (const SignalCurve::Point& point : points) {
      sum += point.weight * value_of(double{point.load}, 1.0 / point.signal);
      weight += point.weight;
    }
    return sum / weight;
  };
  Line line{mean([](double x, double) { return x; }), mean([](double, double y) { return y; })};
  const double spread = mean([&](double x, double) { return std::pow(x - line.mean_load, 2); });
  line.slope = mean([&](double x, double y) { return (x - line.mean_load) * y; }) / spread;
  const double misfit =
      mean([&](double x, double y) { return std::pow(y - line.at_mean - line.slope * (x - line.mean_load), 2); });
  line.slope_error = std::sqrt(misfit / spread / static_cast<double>(points.size() - 2));
  return line.slope + kClearly * line.slope_error < 0 ? std::optional(line) : std::nullopt;
}

}  // namespace

std::optional<Knee> ExtrapolateKnee(const SignalCurve& curve, double limit) {
  constexpr double kErrors = 1.3;
  constexpr double kDoubtOfLine = 0.2;  // Of the way that it is extended: no real service is quite a queue.
  constexpr double kFurthest = 2;       // Times the loads that were fitted.
  const std::optional<Line> line = FitLine(curve.Between(0.5, 0.999));
  if (!line) return std::nullopt;
  const double load = line->LoadAt(limit);
  if (load <= 0 || load > kFurthest * line->mean_load) return std::nullopt;
  const auto [low, high] = std::minmax({line->LoadAt(limit, -kErrors), line->LoadAt(limit, kErrors)});
  const double doubt = kDoubtOfLine * std::abs(load - line->mean_load);
  return Knee{std::max(low - doubt, 0.0), load, high + doubt};
}

std::optional<double> ExtrapolateServiceTime(const SignalCurve& latencies, int concurrency) {
  constexpr double kNarrowest = 1.15;
  constexpr double kGreatestBend = 1.1;
  const std::optional<double> quiet = latencies.MeanSignalBetween(0, 0.1);
  const std::vector<SignalCurve::Point> usual = latencies.Between(0.01, 0.99);
  const std::optional<Line> line = FitLine(usual);
  if (!line || usual.back().load < kNarrowest * usual.front().load) return quiet;
  // Replicas that share one queue stay fast until they are nearly full. A line would make them far faster still.
  const auto middle = usual.begin() + std::ssize(usual) / 2;
  const std::optional<Line> lower = FitLine({usual.begin(), middle + 1});
  if (!lower || line->AtNoLoad() > kGreatestBend * lower->AtNoLoad()) return quiet;
  const double at_no_load = 1 / std::min(line->AtNoLoad(1), lower->AtNoLoad(1));
  // A shorter time would promise more than the load at which the latency grows without end.
  return std::min(*quiet, std::max(at_no_load, concurrency / line->LoadAt(INFINITY)));
}

}  // namespace foresail
