#pragma once

#include "scaling/hpa/pods.h"
#include "scaling/signals/recent_peaks.h"
#include "scaling/tuning/tally.h"

namespace foresail {

// A simulated deployment that follows one tactic through a series' steps, and its record.
class Shadow {
 public:
  // What a tactic makes of one step, in replicas.
  struct Wish {
    int needed = 0;
    int worth_keeping = 0;
    int floor = 0;
    Duration hold{};
  };

  // The step that has just ended.
  void Serve(const DeploymentModel& model, Timestamp start, Duration span, double load);

  void Follow(const Wish& wish, Timestamp now, Duration startup);

  void BeginPeriod() {
    cost_.BeginPeriod();
    late_.BeginPeriod();
  }

  // Its lists are mostly short, but would keep the room of their longest moment.
  void ShrinkToFit() {
    pods_.ShrinkToFit();
    needs_.ShrinkToFit();
  }

  const Tally& cost() const { return cost_; }  // In replica-minutes.
  const Tally& late() const { return late_; }  // Of the steps' loads.

  void Persist(auto& archive) { archive(pods_, needs_, served_, cost_, late_); }

 private:
  Pods pods_;
  RecentPeaks<int, std::uint32_t> needs_;  // By Unix seconds, in half the room: a series has dozens of shadows.
  std::optional<int> served_;              // The replicas in the last step that was served.
  Tally cost_;
  Tally late_;
};

}  // namespace foresail
