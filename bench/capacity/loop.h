#pragma once

#include <map>
#include <memory>

#include "bench/capacity/service.h"
#include "simulation/recording.h"

namespace foresail::capacity {

inline constexpr Duration kUnderHpa = std::chrono::days(3);

// Who sets the count once the HPA's days are over.
enum class Scaler {
  kHpa,
  kTold,    // Foresail, with the true capacity of each moment.
  kSearch,  // Foresail, with only the goal.
};

// One tick after the handover.
struct Tick {
  double load = 0;
  int replicas = 0;
  bool is_late = false;  // The ready replicas had more than their true capacity.
  bool is_breach = false;
  double capacity = 0;  // As Foresail took it to be.
  Tactic tactic;        // That its tuning chose. Any floor counts as 1.
};

// Runs services on one load, each in a closed loop with the engine and the shipped HPA.
class Loops {
 public:
  // `load` has steps of a minute, and must outlive it.
  Loops(const Recording& load, ModelKind model) : load_(load), model_(model) {}

  std::vector<Tick> Run(HiddenService service, Scaler scaler);

  Timestamp handover() const;
  Timestamp end() const;

 private:
  void TrainIfDue(Engine& engine, StepIndex step);

  const Recording& load_;
  ModelKind model_;
  std::map<StepIndex, std::shared_ptr<const Trained>> trained_;  // They rest on the load alone, so runs share them.
};

}  // namespace foresail::capacity
