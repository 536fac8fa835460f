#include "scaling/capacity/signal_curve.h"

#include <algorithm>
#include <cmath>

namespace foresail {
namespace {

constexpr double kWidth = 0.03;
constexpr double kWildest = 4;
constexpr double kNegligible = 1e-7;  // Of the whole weight.

double BinOf(double load) { return std::round(std::log(load) / kWidth); }

double WeightOf(const std::vector<SignalCurve::Point>& points) {
  double weight = 0;
  for (const SignalCurve::Point& point : points) weight += point.weight;
  return weight;
}

}  // namespace

double SignalCurve::Steadiness(double load, std::int64_t window) {
  constexpr double kSteady = 0.08;
  constexpr double kLeast = 0.001;
  if (std::ssize(last_loads_) > window) last_loads_.erase(last_loads_.begin(), last_loads_.end() - window);
  last_loads_.push_back(load);
  const auto [lowest, highest] = std::ranges::minmax(last_loads_);
  return std::max(1 / (1 + std::pow((highest / lowest - 1) / kSteady, 4)), kLeast);
}

void SignalCurve::Add(double load, double signal, std::int64_t window, double usual) {
  const double weight = Steadiness(load, window);
  const double bin = BinOf(load);
  auto point =
      std::partition_point(points_.begin(), points_.end(), [&](const Point& one) { return BinOf(one.load) < bin; });
  if (point == points_.end() || BinOf(point->load) != bin) point = points_.emplace(point);
  if (const double most = kWildest * std::max<double>(usual, point->signal); most > 0) signal = std::min(signal, most);
  const double share = weight / (point->weight + weight);
  *point = {static_cast<float>(std::lerp(double{point->load}, load, share)),
            static_cast<float>(std::lerp(double{point->signal}, signal, share)),
            static_cast<float>(point->weight + weight)};
}

std::optional<double> SignalCurve::SignalNear(double load) const {
  const auto nearest =
      std::ranges::min_element(points_, {}, [&](const Point& point) { return std::abs(point.load - load); });
  return points_.empty() ? std::nullopt : std::optional(nearest->signal);
}

void SignalCurve::Fade(double factor) {
  const double least = kNegligible * WeightOf(points_);
  std::erase_if(points_, [&](const Point& point) { return point.weight < least; });
  for (Point& point : points_) point.weight *= static_cast<float>(factor);
}

std::vector<SignalCurve::Point> SignalCurve::Between(double low, double high) const {
  const double whole = WeightOf(points_);
  std::vector<Point> part;
  double below = 0;
  for (const Point& point : points_) {
    const double weight = std::min(below + point.weight, high * whole) - std::max(below, low * whole);
    if (weight > 0) part.push_back({point.load, point.signal, static_cast<float>(weight)});
    below += point.weight;
  }
  return part;
}

std::optional<double> SignalCurve::MeanSignalBetween(double low, double high) const {
  const std::vector<Point> part = Between(low, high);
  double sum = 0;
  for (const Point& point : part) sum += double{point.signal} * point.weight;
  return part.empty() ? std::nullopt : std::optional(sum / WeightOf(part));
}

}  // namespace foresail
