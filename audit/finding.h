#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "kubernetes/discovery/goal.h"
#include "kubernetes/discovery/inventory.h"
#include "kubernetes/document.h"
#include "simulation/report/timeline.h"

namespace foresail::audit {

// In the order in which they are ranked.
enum class Verdict { kSaves, kProtects, kKeep, kUnknown };

inline constexpr std::array kVerdicts{Verdict::kSaves, Verdict::kProtects, Verdict::kKeep, Verdict::kUnknown};

constexpr std::string_view NameOf(Verdict verdict) {
  return std::array{"saves", "protects", "keep", "unknown"}[static_cast<std::size_t>(verdict)];
}

// A smaller share of the replicas does not repay one more thing to run.
inline constexpr double kWorthSaving = 0.05;

// How one autoscaler did over some time.
struct Score {
  double mean_replicas = 0;
  std::optional<double> late;  // The share of the load that the ready replicas could not serve.
  Duration short_for{};        // The time for which there was any.
};

// What a Foresail that really runs has recommended.
struct Scorecard {
  struct Shadow {
    Timestamp from;
    Timestamp to;
    Score ran;
    Score recommended;
    Duration avoided{};  // What ran was short, and the recommendation would not have been.
    Duration caused{};
  };
  struct Handover {
    Timestamp time;
    std::optional<Score> before;
    Score after;
    double load_ratio = 1;  // The mean after over that before.
  };

  std::optional<Shadow> shadow;
  std::optional<Handover> handover;
};

// A rule that the workload would get.
struct ProposedRule {
  ScaledMetric metric;
  Yaml::Map keys;  // All but its name.
};

// All that an audit has to say of one workload.
struct Finding {
  DiscoveredWorkload workload;
  Verdict verdict = Verdict::kUnknown;
  std::string reason;
  std::vector<std::string> remarks;

  std::optional<Duration> startup;
  std::optional<double> cores;  // That a replica requests.
  std::optional<Score> actual;
  std::optional<Score> simulated_hpa;
  std::optional<Score> foresail;      // At the capacity that the history proves.
  std::optional<Score> if_confirmed;  // At a higher one, which only a search can confirm.
  bool late_is_a_guess = false;
  double share_of_usual_load = 1;  // The mean of the scored time, over that of the last week.
  std::optional<ProposedGoal> goal;
  std::vector<ProposedRule> rules;
  std::vector<std::string> caveats;  // How those differ from its autoscaler.
  bool has_usual_pods = false;
  Timeline timeline;
  std::optional<Scorecard> scorecard;

  const ScaleTarget& target() const { return workload.autoscaler.target; }
  bool Gains() const { return verdict == Verdict::kSaves || verdict == Verdict::kProtects; }

  // Against the fewer of what ran and its simulation. There is none unless it gains, and it may be negative.
  double ReplicasSaved() const { return Gains() ? Baseline() - foresail->mean_replicas : 0; }

  // On top of that.
  double ReplicasToConfirm() const {
    if (!if_confirmed || verdict == Verdict::kUnknown) return 0;
    const double more = Baseline() - ReplicasSaved() - if_confirmed->mean_replicas;
    return more >= kWorthSaving * Baseline() ? more : 0;
  }

  double Baseline() const { return std::min(actual->mean_replicas, simulated_hpa->mean_replicas); }
};

struct Results {
  Timestamp start;  // Of the part that is scored.
  Timestamp end;
  std::vector<Finding> findings;  // The greatest gain first.
  std::size_t left_out = 0;       // Because the audit was stopped.
};

}  // namespace foresail::audit
