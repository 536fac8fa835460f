#pragma once

#include <functional>

#include "scaling/hpa/own_hpa.h"
#include "simulation/recording.h"
#include "simulation/replay/sweep.h"

namespace foresail {

// One of Foresail's policies, as it is put through a replay.
struct Contender {
  std::string name;
  PolicyKind kind = PolicyKind::kForesail;
  // It sizes by this alone, whatever the pods really carry. Either each contender has one, or none.
  std::optional<double> capacity;
};

std::vector<Contender> EachPolicy();

struct ReplaySettings {
  // More would take too long.
  static constexpr std::size_t kMostSeries = 50;
  static constexpr Duration kLongest = std::chrono::days(92);

  EngineSettings engine;                 // Its policy's kind is ignored.
  std::map<Labels, Workload> workloads;  // The series to replay.
  std::optional<Timestamp> test_from;    // By default the last fifth.
  Duration metrics_delay = kTick;
  std::optional<Duration> quickest_startup;
  std::optional<int> cpu_backstop_percent;  // By default as `generate` sets it.
  std::map<Labels, OwnHpa> own_hpas;
  bool reads_queue_length = false;  // Then work waits for as long as it takes.
  std::vector<Contender> contenders = EachPolicy();
  // For a fleet. It tries no other HPAs, trains only once, and evaluates once in each step.
  bool is_quick = false;
};

// Below this share, one autoscaler's lateness is as good as another's.
inline constexpr double kNegligibleLateness = 0.001;

inline constexpr std::string_view kActual = "actual";
inline constexpr std::string_view kOwnHpa = "your_hpa";
inline constexpr std::string_view kBestHpa = "best_hpa";
inline constexpr std::string_view kObjectiveHpa = "objective_hpa";  // It has a run only if `foresail` misses that.

// One autoscaler over one series.
struct Run {
  std::string name;
  Outcome outcome;
  std::vector<int> replicas;  // In each tick, as is the next.
  std::vector<int> ready;
  std::vector<bool> is_late;
};

struct SeriesReplay {
  Labels labels;
  Workload workload;
  Course course;
  std::vector<Run> runs;                  // `foresail` first.
  std::optional<TriedHpa> best_hpa;       // The cheapest that serves as well as `foresail`.
  std::optional<TriedHpa> objective_hpa;  // The cheapest that meets the objective.
  std::vector<TriedHpa> frontier;
  std::optional<Shortfall> shortfall;     // As `foresail` judged itself at the end.
  std::optional<CapacityFinding> learnt;  // Likewise.
  bool capacity_is_a_guess = false;
  bool cpu_is_of_ceiling = false;    // As the request is not known.
  double gap_share = 0;              // Of the steps, those in which an earlier sample was held.
  double pinned_share = 0;           // And those in which the load was at its ceiling.
  std::vector<std::string> remarks;  // On the user's HPA.

  const Run* Find(std::string_view name) const;
};

struct Replay {
  Timestamp start;
  Timestamp end;
  Policy policy;
  ModelKind model = ModelKind::kAuto;
  std::vector<SeriesReplay> series;
};

// Each autoscaler that ran on every series, summed over them, without its ticks.
std::vector<Run> Totals(const Replay& replay);

Course CourseOf(const Recording& recording, const ReplaySettings& settings, const Labels& labels,
                const TimeRange& range);

// With a count for each tick.
Run FollowCounts(std::string_view name, const Course& course, const std::vector<int>& counts);

// What really ran. Nothing unless the recording has most of its counts.
std::optional<Run> RunActual(const Recording& recording, Duration step, const Labels& labels, const Course& course);

// `own` must have a spec.
Run RunOwnHpa(const Course& course, const OwnHpa& own);

// Drives an engine for each policy, and the HPAs beside them, through the recording. Throws InputError if that is too
// short or too long.
Replay RunReplay(const Recording& recording, const ReplaySettings& settings,
                 const std::function<void(std::string_view activity, double share_done)>& on_progress = {});

}  // namespace foresail
