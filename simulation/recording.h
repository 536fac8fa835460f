#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/engine.h"
#include "io/trace/trace.h"

namespace foresail {

// The past of a rule's series, step by step, to be played to an engine.
class Recording {
 public:
  // Past these, a run would take too long or too much memory.
  static constexpr std::size_t kMostSeries = 500;
  static constexpr std::int64_t kMostSteps = 5'000'000;

  struct Step {
    double load = kGap;
    bool healthy = true;
    bool pinned = false;
    float replicas = kGap;
    float ready = kGap;
    float signal = kGap;
    float max = kGap;
    float ceiling = kGap;
  };

  // Each step's value is the mean of the samples in it. Throws InputError past kMostSteps.
  static Recording FromTrace(const Trace& trace, Duration step);

  // As Engine::Record, in order of time.
  void Record(const Labels& labels, StepIndex first, std::span<const StepSample> samples);

  // Records the steps [first, end) in `engine`, and completes its history.
  void Play(StepIndex first, StepIndex end, Engine& engine) const;

  // What is not known is NaN.
  Step At(const Labels& labels, StepIndex step) const;
  double Load(const Labels& labels, StepIndex step) const { return At(labels, step).load; }

  // The samples that a recorded step was made of, in order of time.
  void RecordInstant(const Labels& labels, Timestamp time, double load);

  // Those of the steps that Record was given.
  void RecordInstants(const Labels& labels, Timestamp start, Duration step, std::span<const StepSample> samples);

  // The last of those by `time`. Before the first there was no load.
  double HeldLoad(const Labels& labels, Timestamp time) const;

  // The step at `test_from`, or else where the last fifth begins. Throws InputError if too little is on either side.
  StepIndex FirstTestStep(const EngineSettings& settings, std::optional<Timestamp> test_from) const;

  std::vector<Labels> labels() const;
  bool empty() const { return series_.empty(); }
  StepIndex begin() const { return begin_; }
  StepIndex end() const { return end_; }

 private:
  struct Series {
    StepIndex first = 0;
    std::vector<Step> steps;
    std::vector<double> inputs;  // [steps, inputs]
    std::vector<Trace::Sample> instants;
  };

  // The steps at which any series is known, in order.
  std::vector<StepIndex> KnownSteps() const;

  std::map<Labels, Series> series_;
  StepIndex begin_ = std::numeric_limits<StepIndex>::max();
  StepIndex end_ = std::numeric_limits<StepIndex>::min();
};

}  // namespace foresail
