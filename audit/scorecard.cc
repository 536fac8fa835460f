#include "audit/scorecard.h"

#include <cmath>
#include <numeric>

#include "promql/compose.h"

namespace foresail::audit {
namespace {

using namespace std::chrono_literals;

constexpr Duration kShortest = 1h;
constexpr Duration kLongestCompared = 7 * 24h;

// By the workload's labels, with or without honor_labels, or else by the name of its own rule.
std::string Recommendations(const ScaleTarget& target, const std::string& rule) {
  constexpr std::string_view kMetric = "foresail_desired_replicas";
  const std::string label = LabelOfKind(target.kind);
  return fmt::format(
      "max({} or {} or {})",
      Selector(kMetric, Selection{{"namespace", target.name_space}, {"exported_namespace", ""}, {label, target.name}}),
      Selector(kMetric, Selection{{"exported_namespace", target.name_space}, {label, target.name}}),
      Selector(kMetric, Selection{{"rule", rule}, {label, ""}}));
}

class Scorer {
 public:
  Scorer(const WorkloadHistory& history, const ReplaySettings& settings, std::vector<double> told)
      : history_(history),
        settings_(settings),
        step_(settings.engine.step),
        begin_(history.recording.begin()),
        told_(std::move(told)) {}

  std::optional<Scorecard> Score() const {
    const auto is_known = [](double count) { return IsLoad(count); };
    const StepIndex first = begin_ + (std::ranges::find_if(told_, is_known) - told_.begin());
    const StepIndex end = begin_ + (std::find_if(told_.rbegin(), told_.rend(), is_known).base() - told_.begin());
    const bool still_runs = (history_.recording.end() - end) * step_ < kShortest;
    const StepIndex handover = still_runs ? FollowedSince(first, end) : end;
    Scorecard card;
    if ((handover - first) * step_ >= kShortest) card.shadow = InShadow(first, handover);
    if (handover < end) card.handover = Around(handover, end);
    return card.shadow || card.handover ? std::optional(card) : std::nullopt;
  }

 private:
  double Told(StepIndex step) const { return step < begin_ ? kGap : told_[step - begin_]; }
  double Ran(StepIndex step) const { return history_.recording.At(history_.labels, step).replicas; }

  // Whether a count is one that was recommended just then.
  bool WasTold(StepIndex step) const {
    constexpr StepIndex kStepsToFollow = 3;
    for (StepIndex then = step - kStepsToFollow; then <= step; ++then) {
      if (Ran(step) == Told(then)) return true;
    }
    return false;
  }

  // The start of the last stretch in which the count kept moving to ours, or `end`. A count that only happens to be
  // ours does not move with it. Each step that strays outweighs several that do not.
  StepIndex FollowedSince(StepIndex first, StepIndex end) const {
    constexpr double kStraying = 4;
    constexpr double kMovingElsewhere = 64;
    constexpr int kFewestMoves = 3;
    StepIndex since = end;
    double evidence = 0;
    double best = 0;
    int moves = 0;
    for (StepIndex step = end - 1; step > first; --step) {
      if (!IsLoad(Told(step)) || !IsLoad(Ran(step)) || !IsLoad(Ran(step - 1))) continue;
      const bool has_moved = Ran(step) != Ran(step - 1);
      if (WasTold(step)) {
        evidence += 1;
        moves += has_moved ? 1 : 0;
      } else if (has_moved || std::abs(Told(step) / Ran(step) - 1) > HpaRules{}.tolerance) {
        evidence -= has_moved ? kMovingElsewhere : kStraying;
      }
      if (evidence <= best) continue;
      best = evidence;
      if (moves >= kFewestMoves && (end - step) * step_ >= kShortest) since = step;
    }
    return since;
  }

  Course CourseOver(StepIndex first, StepIndex end) const {
    return CourseOf(history_.recording, settings_, history_.labels, {StartOf(first, step_), StartOf(end, step_)});
  }

  std::optional<Run> Actual(const Course& course) const {
    return RunActual(history_.recording, step_, history_.labels, course);
  }

  // Where there was no recommendation, the fallback would have kept the count.
  std::optional<Scorecard::Shadow> InShadow(StepIndex first, StepIndex end) const {
    const Course course = CourseOver(first, end);
    const std::optional<Run> ran = Actual(course);
    if (!ran) return std::nullopt;
    std::vector<int> counts;
    for (std::int64_t tick = 0; tick < std::ssize(course.load); ++tick) {
      const double told = Told(StepAt(course.start + tick * kTick, step_));
      counts.push_back(IsLoad(told) ? static_cast<int>(std::min<double>(told, kMostReplicas)) : counts.back());
    }
    const Run recommended = FollowCounts("recommended", course, counts);
    Scorecard::Shadow shadow{course.start, StartOf(end, step_), ScoreOf(*ran), ScoreOf(recommended)};
    for (std::size_t tick = 0; tick < counts.size(); ++tick) {
      if (ran->is_late[tick] != recommended.is_late[tick])
        (ran->is_late[tick] ? shadow.avoided : shadow.caused) += kTick;
    }
    return shadow;
  }

  // It is compared with the same hours of the days before.
  std::optional<Scorecard::Handover> Around(StepIndex handover, StepIndex end) const {
    const StepIndex from = std::max(handover, end - kLongestCompared / step_);
    const Course after = CourseOver(from, end);
    const std::optional<Run> ran_after = Actual(after);
    if (!ran_after) return std::nullopt;
    Scorecard::Handover card{.time = StartOf(handover, step_), .after = ScoreOf(*ran_after)};
    const StepIndex back = std::chrono::ceil<std::chrono::days>((end - handover) * step_) / step_;
    if (end - back <= begin_) return card;
    const Course before = CourseOver(std::max(from - back, begin_), end - back);
    const auto mean_load = [](const Course& course) {
      return std::reduce(course.load.begin(), course.load.end()) / static_cast<double>(course.load.size());
    };
    if (const std::optional<Run> ran_before = Actual(before)) card.before = ScoreOf(*ran_before);
    card.load_ratio = mean_load(after) / mean_load(before);
    return card;
  }

  const WorkloadHistory& history_;
  const ReplaySettings& settings_;
  Duration step_;
  StepIndex begin_;
  std::vector<double> told_;  // At the start of each step from begin_ on.
};

}  // namespace

std::optional<Scorecard> ScorecardOf(const ScaleTarget& target, const WorkloadHistory& history,
                                     const ReplaySettings& settings, Lookup& lookup) {
  const Duration step = settings.engine.step;
  const Recording& recording = history.recording;
  std::vector<GridSeries> told =
      lookup.Read(Recommendations(target, history.rule.name),
                  {StartOf(recording.begin(), step), step, recording.end() - recording.begin()});
  return told.empty() ? std::nullopt : Scorer(history, settings, std::move(told.front().values)).Score();
}

}  // namespace foresail::audit
