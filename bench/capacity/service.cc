#include "bench/capacity/service.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace foresail::capacity {
namespace {

using namespace std::chrono_literals;

constexpr double kServiceTime = 0.1;
constexpr double kLatencyLimit = 0.5;
constexpr double kThrottledFrom = 0.65;
constexpr double kThrottledLimit = 0.25;
constexpr double kCliffAt = 0.88;
constexpr double kErrorLimit = 0.01;

}  // namespace

double HiddenService::Slowness(Timestamp time) const {
  return kind_ == (time < release_ ? Kind::kFaster : Kind::kSlower) ? 1.3 : 1;
}

double HiddenService::Capacity(Timestamp time) const {
  double busy = 1 - kServiceTime / kLatencyLimit;
  if (kind_ == Kind::kThrottled) busy = std::lerp(kThrottledFrom, 1, kThrottledLimit);
  if (kind_ == Kind::kCliff) busy = kCliffAt;
  return busy * kSaturation / Slowness(time);
}

double HiddenService::Limit() const {
  if (kind_ == Kind::kThrottled) return kThrottledLimit;
  return kind_ == Kind::kCliff ? kErrorLimit : kLatencyLimit;
}

double HiddenService::Unsmoothed(double busy, double backlog_wait) const {
  if (kind_ == Kind::kThrottled) return std::clamp((busy - kThrottledFrom) / (1 - kThrottledFrom), 0.0, 1.0);
  if (kind_ == Kind::kCliff) return busy > kCliffAt ? 0.3 : 0.001;
  return kServiceTime / std::max(1 - busy, 0.02) + backlog_wait;
}

double HiddenService::Normal() {
  const double radius = std::sqrt(-2 * std::log1p(-random_.Fraction()));
  return radius * std::cos(2 * std::numbers::pi * random_.Fraction());
}

double HiddenService::Serve(Timestamp time, double load, int ready, double backlog_wait) {
  constexpr double kNoiseKept = 0.85;  // From one tick to the next.
  const bool is_noisy = kind_ == Kind::kNoisy;
  noise_ = kNoiseKept * noise_ + std::sqrt(1 - kNoiseKept * kNoiseKept) * Normal();
  // About one outage a day, of 3 minutes to 3 hours.
  if (is_noisy && random_.Below(24h / kTick) == 0)
    outage_end_ = time + std::chrono::round<Duration>(3min * std::pow(60, random_.Fraction()));

  const double busy = load * Slowness(time) / kSaturation / std::max(ready, 1);
  window_.push_back(Unsmoothed(busy, backlog_wait) * std::exp((is_noisy ? 0.3 : 0.05) * noise_) +
                    (time < outage_end_ ? 4 * kLatencyLimit : 0));
  if (std::ssize(window_) > kSignalWindow / kTick) window_.pop_front();
  return std::reduce(window_.begin(), window_.end()) / static_cast<double>(window_.size());
}

}  // namespace foresail::capacity
