#pragma once

#include <optional>

#include "bench/faults/fake_prometheus.h"
#include "rules/live/snapshot.h"

namespace foresail::faults {

// A broken promise. Like a crash, it must pass the product's handlers, so it is no std::exception.
struct Violation {
  std::string what;
};

// Judges what is exported for one app by what the server has said of it, and by its true load. It asks nothing of the
// product's own account of its reasons. Times are true ones.
class Referee {
 public:
  // Both must outlive it.
  Referee(const Schedule& schedule, const App& app) : schedule_(schedule), app_(app) {}

  void Witness(const Reply& reply);

  // The rule has lost its memory, or in the second case may have.
  void NoteRestart();
  void NoteClockSetBack();

  // `series` is null if the rule shows none for the app. Both throw Violation.
  void Judge(Timestamp now, const RuleConfig& rule, const SeriesStatus* series);
  void JudgeExpiry(Timestamp now, const RuleConfig& rule, const SeriesStatus* series) const;

 private:
  struct Evidence {
    Timestamp time;
    double load = 0;
    Duration lag{};
    bool inherited = false;  // From before a restart, so the rule can know of it only from history.
  };

  void WitnessLiveLoad(const Reply& reply, std::span<const double> values);
  void JudgeValues(Timestamp now, const RuleConfig& rule, const SeriesStatus& series) const;
  void JudgeFall(Timestamp now, const RuleConfig& rule, int desired, bool unawares) const;
  void JudgeRecovery(Timestamp now, const RuleConfig& rule, const SeriesStatus* series) const;
  void Require(bool holds, Timestamp now, std::string_view otherwise) const;

  const Schedule& schedule_;
  const App& app_;
  std::vector<Evidence> evidence_;
  Timestamp last_asked_;
  Timestamp last_instant_;  // By the rule's clock.
  Timestamp last_load_;
  Timestamp last_blank_;
  Duration clock_lead_{};
  int current_ = 0;   // As last served.
  int standing_ = 0;  // As last exported.
  bool follows_made_up_load_ = false;
  bool inflated_ = false;  // The last count was above the standing one, for that reason.
  bool history_answered_ = false;
  bool restart_due_ = true;  // Until the rule reads again, what it shows is from before.
  bool restarted_ = false;
};

}  // namespace foresail::faults
