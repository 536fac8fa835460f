#pragma once

#include "scaling/guards/descent.h"
#include "scaling/guards/doubt.h"
#include "scaling/guards/incident.h"
#include "scaling/guards/relief.h"
#include "scaling/policies/hybrid.h"
#include "scaling/proposal.h"

namespace foresail {

struct Decision {
  Proposal proposal;
  bool burst = false;          // Now or within the last minute.
  std::optional<int> desired;  // Absent while neither the history nor the present count is known.
  Cause cause = Cause::kLiveLoad;
  Timestamp until;  // When a hold, an incident or a recovery ends at the latest.
  Duration hold{};
  int floor = 0;  // The tuned one.
  std::optional<Tuning> tuning;
  std::optional<double> price;  // Of lateness, if the plan went by one.
};

// What one workload's decisions carry from one to the next.
struct DecisionMemory {
  struct Last {
    Timestamp time;
    double load;
    std::optional<double> planned_load;

    void Persist(auto& archive) { archive(time, load, planned_load); }
  };

  std::optional<Last> last;  // Absent after a gap.
  std::optional<int> desired;
  DoublingBase doubling_base;
  Signals signals;
  IncidentGuard incident;
  ReliefGuard relief;
  DoubtGuard doubt;
  DescentGuard descent;

  void Persist(auto& archive) { archive(last, desired, doubling_base, signals, incident, relief, doubt, descent); }
};

// The policy proposes a count, and the highest floor of any guard raises it, up to the maximum. It reads and changes
// nothing but its arguments.
Decision Decide(const Policy& policy, const Observation& seen, DecisionMemory& memory);

// There was no load to decide on. What comes next may be a rate over part of its window.
inline void NoteGap(DecisionMemory& memory) { memory.last.reset(); }

// So many replicas were needed at a time that no decision saw.
inline void NoteNeed(DecisionMemory& memory, Timestamp time, int replicas) { memory.signals.needs.Add(time, replicas); }

// `memory` has caught up on steps, while live decisions had `interim`, and `running` replicas really run.
void TakeOver(const Policy& policy, DecisionMemory& memory, const DecisionMemory& interim, Timestamp now, int running);

}  // namespace foresail
