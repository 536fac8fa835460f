#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "scaling/capacity/settings.h"
#include "scaling/cause.h"
#include "scaling/events.h"
#include "scaling/queueing/slo.h"
#include "scaling/tuning/tuning.h"
#include "series/forecast.h"

namespace foresail {

enum class PolicyKind { kForesail, kHybrid, kTwin, kReactive };

inline constexpr std::array kPolicyKinds{PolicyKind::kForesail, PolicyKind::kHybrid, PolicyKind::kTwin,
                                         PolicyKind::kReactive};

constexpr std::string_view NameOf(PolicyKind kind) {
  return std::array{"foresail", "hybrid", "twin", "reactive"}[static_cast<std::size_t>(kind)];
}

// How a rule turns load into replicas.
struct Policy {
  PolicyKind kind = PolicyKind::kForesail;
  Duration startup = std::chrono::minutes(2);      // From asking for a pod until it serves.
  Duration delay = std::chrono::minutes(1);        // How old the load is by the time that the HPA acts.
  Duration hold = std::chrono::minutes(5);         // How long a count stays after it was last needed.
  Duration rate_window = std::chrono::minutes(1);  // How long the load reads low after a gap in the data.
  std::optional<Bound> bound;                      // Without one, `foresail` sizes by a price for lateness.
  bool hold_is_set = false;                        // If not, `foresail` tunes that too.
  double headroom = 0;                             // Spare capacity, as a share of the load.
  double burst_rise = 0.3;                         // Between two evaluations.
  double objective = 0.99;                         // The share of the load to serve in time.
  bool target_is_capacity = false;                 // The rule has no other, and leaves the margin to the policy.
  std::optional<SearchSettings> search;            // The capacity is learnt.
  bool learns_service_time = false;
  std::optional<Goal> goal;
  std::vector<Event> events;
  std::optional<double> shared_latency;  // A goal for the mean over several workloads, which then have no other.

  // How far ahead a decision must look.
  Duration Lead() const { return startup + delay; }

  bool Learns() const { return search || learns_service_time; }
  bool IsTuned() const { return kind == PolicyKind::kForesail && !(bound && hold_is_set); }
  bool KeepsByPrice() const { return !bound && !hold_is_set; }
  Duration LongestHold() const {
    return IsTuned() && !hold_is_set ? std::max<Duration>(hold, std::chrono::hours(3)) : hold;
  }

  // A pod that is slow to come back is worth keeping for longer.
  void FitHoldToLead() { hold = hold_is_set ? hold : std::max<Duration>(std::chrono::minutes(5), Lead()); }

  bool operator==(const Policy&) const = default;
};

// What may differ between one rule's workloads, and from one moment to the next.
struct Workload {
  double target = 1;  // The load that one replica should carry: above 0.
  int min = 1;        // 0 <= min <= max.
  int max = kMostReplicas;
  std::optional<int> current;
  bool healthy = true;
  std::optional<Slo> slo;  // Sizes in place of the target, which is then the load that saturates a replica.
  Readings readings;
  std::optional<double> ceiling;    // The most load that one replica can show: above the target.
  std::optional<double> capacity;   // The load that saturates a replica with a target.
  std::optional<Duration> startup;  // In place of the policy's.

  void Persist(auto& archive) {
    archive(target, min, max, current, healthy, slo, readings, ceiling, capacity, startup);
  }
};

// A rule's policy, as it applies to one of its workloads.
inline Policy PolicyFor(Policy policy, const Workload& workload) {
  if (!workload.startup) return policy;
  policy.startup = *workload.startup;
  policy.FitHoldToLead();
  return policy;
}

// All that a decision is made from.
struct Observation {
  Timestamp now;
  double load = 0;  // Finite and not negative.
  Workload workload;
  const Forecast* forecast = nullptr;
  std::optional<Band> foreseen;     // What was forecast of now, before anything that is going wrong now began.
  std::optional<Cause> doubt;       // Why the load is not to be trusted with a scale-down.
  std::optional<double> projected;  // Holt's projection of the next evaluation's load.
  std::optional<Tuning> tuning;
  EventEffect events;                  // Now or within the lead.
  std::optional<double> event_load;    // What their factor makes of the ordinary load.
  Duration lag{};                      // The load is that of this long ago.
  double unseen = 0;                   // What the terms that are missing from its sum are thought to carry.
  std::optional<double> unconfirmed;   // A rise from the load to this, which may be a wrong sample.
  std::optional<double> untuned_load;  // Tuning is yet to come, and running replicas stay for this. It may be infinite.
};

}  // namespace foresail
