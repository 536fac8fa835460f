#pragma once

#include "engine/samples.h"
#include "engine/settings.h"
#include "scaling/capacity/search.h"
#include "series/history.h"

namespace foresail {

// Learns from a series' steps what its rule does not say of a replica: the capacity, or the service time.
class PodLearner {
 public:
  // A step that may be learnt from. Only the first value of each counts. `told` has the counts that were recommended.
  void Learn(const EngineSettings& settings, StepIndex step, const StepSample& sample, const History& told);

  // Part of a history could give a wrong answer, so there is none until this.
  void NoteWholeHistory() { has_whole_history_ = true; }

  // Fills in what a sample's workload lacks. If that is not known yet, it gives the sample a problem instead.
  void Complete(const EngineSettings& settings, LiveSample& sample) const;

  std::optional<CapacityFinding> Finding(const EngineSettings& settings) const;

  void Persist(auto& archive) {
    archive(next_, has_whole_history_, search_, last_replicas_, latencies_, has_counts_, measured_for_, slow_for_);
  }

 private:
  void LearnLatency(const EngineSettings& settings, const StepSample& sample, double ready);
  std::string WhyUnknown(const Policy& policy, std::optional<double> signal) const;

  std::optional<StepIndex> next_;
  bool has_whole_history_ = false;
  CapacitySearch search_;
  double last_replicas_ = 0;
  SignalCurve latencies_;
  bool has_counts_ = false;
  Duration measured_for_{};  // The steps that have gone into those.
  Duration slow_for_{};
};

}  // namespace foresail
