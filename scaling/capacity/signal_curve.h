#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace foresail {

// A signal, such as a latency, against the load on each ready replica.
class SignalCurve {
 public:
  // The means of the steps whose loads were within a few percent of each other.
  struct Point {
    float load = 0;
    float signal = 0;
    float weight = 0;

    void Persist(auto& archive) { archive(load, signal, weight); }
  };

  // The next step, with a load above 0. Its signal is a mean over `window` steps, so it counts for little unless the
  // load was steady in those. And it counts for no more than a few times `usual`, or its point's mean.
  void Add(double load, double signal, std::int64_t window, double usual = 0);

  // That of the nearest point.
  std::optional<double> SignalNear(double load) const;

  void Fade(double factor);

  // The points within these shares of the weight, counted from the lowest load. One on an edge gives its part.
  std::vector<Point> Between(double low, double high) const;
  std::optional<double> MeanSignalBetween(double low, double high) const;

  const std::vector<Point>& points() const { return points_; }

  void Persist(auto& archive) { archive(points_, last_loads_); }

 private:
  double Steadiness(double load, std::int64_t window);

  std::vector<Point> points_;  // By load.
  std::vector<double> last_loads_;
};

}  // namespace foresail
