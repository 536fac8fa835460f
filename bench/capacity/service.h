#pragma once

#include <array>
#include <deque>
#include <string_view>
#include <vector>

#include "scaling/hpa/pods.h"
#include "series/random.h"

namespace foresail::capacity {

enum class Kind { kQueue, kThrottled, kCliff, kNoisy, kSlower, kFaster };

inline constexpr std::array kKinds{Kind::kQueue, Kind::kThrottled, Kind::kCliff,
                                   Kind::kNoisy, Kind::kSlower,    Kind::kFaster};

constexpr std::string_view NameOf(Kind kind) {
  return std::array{"queue", "throttled", "cliff", "noisy", "slower", "faster"}[static_cast<std::size_t>(kind)];
}

inline constexpr double kSaturation = 5;  // The load at which a pod of the quicker release uses all of its CPU request.
inline constexpr Duration kSignalWindow = std::chrono::minutes(2);

// A simulated service. Foresail sees nothing of it but its signal and the limit on that.
class HiddenService {
 public:
  // Its noise and its outages follow from the seed, whatever its replicas do.
  HiddenService(Kind kind, Timestamp release, std::uint64_t seed) : kind_(kind), release_(release), random_(seed) {}

  // The work of a request, over that in the quicker release.
  double Slowness(Timestamp time) const;

  // The load on a pod at which the goal gives way, noise and outages aside.
  double Capacity(Timestamp time) const;
  double Limit() const;

  // One tick. Returns the signal: a mean over its window, as a rate is.
  double Serve(Timestamp time, double load, int ready, double backlog_wait);

 private:
  double Unsmoothed(double busy, double backlog_wait) const;
  double Normal();

  Kind kind_;
  Timestamp release_;
  Random random_;
  double noise_ = 0;
  Timestamp outage_end_;
  std::deque<double> window_;
};

}  // namespace foresail::capacity
