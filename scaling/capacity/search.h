#pragma once

#include <optional>
#include <vector>

#include "scaling/capacity/daily_peaks.h"
#include "scaling/capacity/finding.h"
#include "scaling/capacity/knee_odds.h"
#include "scaling/capacity/settings.h"
#include "series/series.h"

namespace foresail {

// Learns what one replica can carry. It starts from what replicas have carried. With a goal, it rises from there in
// small steps, and falls to where the goal is found to give way.
class CapacitySearch {
 public:
  struct Terms {
    const SearchSettings& settings;
    const std::optional<Goal>& goal;
    Duration step;
  };

  // One step of a workload's life. What is unknown is NaN.
  struct Step {
    Timestamp end;
    double load;  // On each ready replica.
    double signal;
    double ceiling;
    double replicas;
    std::optional<bool> is_followed;  // The count was the recommended one, if it can tell.
    bool is_saturated = false;        // It could not grow, or the load was pinned.
  };

  // In order of time.
  void Learn(const Terms& terms, const Step& step);

  // Absent until there is evidence, unless the settings have a `min`.
  std::optional<double> Capacity(const SearchSettings& settings) const;
  std::optional<CapacityFinding> Finding(const Terms& terms) const;

  void Persist(auto& archive) {
    archive(capacity_, source_, state_, ceiling_, carried_, carried_below_most_, fewest_replicas_, most_replicas_,
            curve_, odds_, recent_, last_end_, followed_share_, unfollowed_for_, held_for_);
  }

 private:
  struct Recent {
    double load;
    bool is_breach;

    void Persist(auto& archive) { archive(load, is_breach); }
  };

  void NoteFollowing(const Terms& terms, std::optional<bool> is_followed);
  bool IsFollowed() const;
  void LearnWithoutGoal(const Terms& terms, const Step& step);
  double LoadBehindSignal(const Terms& terms, const Step& step, bool is_breach);
  void Weigh(const Terms& terms, const Step& step, double load, bool is_breach);
  void KeepToEvidence(const Terms& terms, bool breach_has_ended);
  SearchState Search(const Terms& terms, const Step& step);
  bool HasOnlyHadOneCount() const;
  bool IsFarTooLow(const Terms& terms, const Step& step) const;
  double NextRise(const Goal& goal) const;
  std::optional<double> Routine() const;
  std::optional<Knee> ReachedKnee() const;
  double Most(const SearchSettings& settings) const;
  void Set(double capacity, CapacitySource source);

  std::optional<double> capacity_;  // Before its bounds.
  CapacitySource source_ = CapacitySource::kHistory;
  SearchState state_ = SearchState::kGoalMissing;
  std::optional<double> ceiling_;
  DailyPeaks carried_;
  DailyPeaks carried_below_most_;
  double fewest_replicas_ = kGap;  // That something else has set, as is the next.
  double most_replicas_ = kGap;
  SignalCurve curve_;
  std::vector<KneeOdds> odds_;  // One, once there is a goal's signal: it is large.
  std::vector<Recent> recent_;  // The steps in the signal's window, oldest first.
  Timestamp last_end_;
  double followed_share_ = 0;  // Of the last steps.
  Duration unfollowed_for_{};
  Duration held_for_{};  // With real load, since the last change.
};

}  // namespace foresail
