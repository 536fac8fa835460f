#pragma once

#include <span>
#include <vector>

#include "scaling/policy.h"
#include "scaling/signals/recent_peaks.h"

namespace foresail {

// Chooses one series' margin, hold and floor. Every combination of them runs a deployment of its own, in make-believe,
// on the forecasts that were really made. The one that has served the objective at least cost of late is chosen.
class Tuner {
 public:
  Tuner() = default;
  // Each later call must be given the same policy, but for its events.
  Tuner(const Policy& policy, Duration step, bool has_slo);

  // One step of history, in order: its load, and the forecast made at its end, which is `seen.now`.
  void Learn(const Policy& policy, Observation seen);

  Tuning Best() const;

  void Persist(auto& archive) {
    archive(stride_, step_, fading_, margins_, holds_, proposals_, pipelines_, replicas_, late_, backlog_, steps_,
            work_, load_, squared_load_, highest_, best_trial_, best_floor_);
  }

 private:
  // The counts that each of several deployments has asked for, within the time that pods take to start.
  class Pipelines {
   public:
    Pipelines() = default;
    Pipelines(std::size_t steps, std::size_t count) : count_(count), asked_(steps * count) {}
    // `ready` gets how many were ready in the step that has just ended.
    void Ask(std::span<const float> replicas, std::span<float> ready);
    void Persist(auto& archive) { archive(count_, asked_); }

   private:
    std::size_t count_ = 0;
    std::vector<float> asked_;  // [steps, count]
  };
  struct Need;

  std::size_t TrialCount() const { return margins_ * holds_.size(); }
  void Run(std::size_t floor, const Need& need);
  void Choose(double objective);

  std::int64_t stride_ = 1;  // A long start-up is judged at every so many steps.
  Duration step_{};
  float fading_ = 0;
  std::size_t margins_ = 0;  // How many are tried.
  std::vector<Duration> holds_;
  std::vector<RecentPeaks<int>> proposals_;  // [margins]
  Pipelines pipelines_;  // For each trial, which is one margin with one hold, and then for each floor.
  // [floors, trials]. The first two are fading sums.
  std::vector<float> replicas_;
  std::vector<float> late_;     // In pods' worth of work.
  std::vector<float> backlog_;  // The same, times seconds. Only with a latency goal.
  std::int64_t steps_ = 0;
  double work_ = 0;  // Fading sums too.
  double load_ = 0;
  double squared_load_ = 0;
  double highest_ = 0;
  std::size_t best_trial_ = 0;
  std::size_t best_floor_ = 0;
};

}  // namespace foresail
