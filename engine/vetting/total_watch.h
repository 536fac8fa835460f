#pragma once

#include <optional>
#include <string>

#include "series/series.h"
#include "series/time.h"

namespace foresail {

// Tells from a series' values that it is no total load: a counter, or a load per pod.
class TotalWatch {
 public:
  // `window` is how long the load takes to follow a change.
  explicit TotalWatch(Duration window = {}) : window_(window) {}

  // Passes over any that is out of order. `replicas` may be a gap.
  void Pass(Timestamp time, double load, double replicas);

  // What is wrong, and the remedy. Empty unless the values leave little doubt.
  std::string Problem() const;

  // A few rises are evidence enough, of a metric that is named like a counter.
  bool MayBeCounter() const;

  void Persist(auto& archive) {
    archive(window_, last_time_, last_load_, rises_, falls_, replicas_, replicas_since_, steady_, scale_downs_,
            shrink_squared_, shrink_by_growth_, growth_squared_);
  }

 private:
  struct Steady {
    Timestamp time;
    double load;
    double replicas;

    void Persist(auto& archive) { archive(time, load, replicas); }
  };

  void NoteScaleDown(const Steady& before, const Steady& after);
  bool IsPerReplica() const;

  Duration window_;
  Timestamp last_time_;
  double last_load_ = kGap;
  double rises_ = 0;  // Fading counts.
  double falls_ = 0;

  double replicas_ = kGap;
  Timestamp replicas_since_;
  std::optional<Steady> steady_;  // The last moment at which the count had stood for long enough to show in the load.
  // Fading sums over scale-downs, in logarithms, to regress the load's growth on the count's shrinking.
  double scale_downs_ = 0;
  double shrink_squared_ = 0;
  double shrink_by_growth_ = 0;
  double growth_squared_ = 0;
};

}  // namespace foresail
