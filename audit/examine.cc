#include "audit/examine.h"

#include <cmath>

#include "audit/history.h"
#include "audit/plain_changes.h"
#include "audit/proposal.h"
#include "audit/saturation.h"
#include "audit/scorecard.h"
#include "audit/verdict.h"
#include "scaling/shipped_hpa.h"
#include "series/error.h"

namespace foresail::audit {
namespace {

constexpr std::size_t kPointsInTimeline = 720;

using namespace std::chrono_literals;

constexpr double kLikelyCapacity = 0.8;  // Of the load that saturates a replica, where no knee is in sight.
constexpr double kMostGaps = 0.2;
constexpr const char* kForesail = "foresail";
constexpr const char* kIfConfirmed = "if_confirmed";

class Examiner {
 public:
  Examiner(const Examination& examination, Finding& finding)
      : examination_(examination),
        finding_(finding),
        autoscaler_(finding.workload.autoscaler),
        lookup_(&examination.source, warnings_),
        pods_(autoscaler_.target, lookup_) {}

  void Run() {
    CountReplicas();
    if (finding_.workload.IsFixed() && !IsWorthScaling()) return;
    startups_ = pods_.Startup();
    if (startups_) finding_.startup = startups_->slow;
    std::optional<WorkloadHistory> history;
    try {
      ProposeRules(pods_, lookup_, warnings_, finding_);
      history = Read(finding_.rules.front());
      Simulate(*history);
    } catch (const InputError& error) {
      finding_.reason = error.what();
      finding_.rules.clear();
      if (!finding_.actual->late) JudgeActualByCpu(history);
    }
    if (history && settings_) finding_.scorecard = ScorecardOf(autoscaler_.target, *history, *settings_, lookup_);
    CheckServer();
    if (finding_.scorecard && finding_.scorecard->handover) {
      finding_.verdict = Verdict::kKeep;
      finding_.reason = "it already follows Foresail";
      finding_.if_confirmed.reset();
    }
    finding_.caveats.insert(finding_.caveats.end(), warnings_.said().begin(), warnings_.said().end());
    if (finding_.Gains())
      finding_.remarks.insert(finding_.remarks.end(), finding_.caveats.begin(), finding_.caveats.end());
  }

 private:
  // A look-up that fails leaves guesses.
  void CheckServer() const {
    if (!lookup_.has_server()) throw ReadError(ReadError::Kind::kUnreachable, lookup_.failure());
  }

  void CountReplicas() {
    const TimeGrid grid{examination_.test_from, 1min, (examination_.presence.last - examination_.test_from) / 1min};
    const std::optional<std::string> replicas = pods_.Replicas();
    std::vector<GridSeries> counts =
        replicas ? lookup_.Read(fmt::format("max({})", *replicas), grid) : std::vector<GridSeries>{};
    finding_.cores = lookup_.Value(pods_.Request({}));
    CheckServer();
    if (counts.empty()) throw InputError("kube-state-metrics shows no such workload; check what its HPA scales");
    finding_.actual = {MeanOfValid(counts.front().values, IsLoad)};
    if (finding_.actual->mean_replicas == 0) throw InputError("it has been scaled to zero");
  }

  bool IsWorthScaling() {
    if (autoscaler_.max <= kFewestReplicas) {
      finding_.reason = fmt::format("it has a fixed count of {}, and none to spare", autoscaler_.max);
    } else if (autoscaler_.target.kind.name == "StatefulSet") {
      finding_.reason = "it is a StatefulSet with a fixed count, which may not be safe to change";
    } else {
      return true;
    }
    finding_.verdict = Verdict::kKeep;
    return false;
  }

  WorkloadHistory Read(const ProposedRule& rule) {
    CheckServer();
    return ReadHistory(autoscaler_.target, rule, examination_.source, examination_.presence);
  }

  // Without its own load, its CPU still shows whether it was short.
  void JudgeActualByCpu(std::optional<WorkloadHistory>& history) try {
    settings_.reset();
    history = Read(RuleOnCpu(autoscaler_, lookup_));
    if (const std::optional<double> cores = SaturationOf(*history, history->Recent(), pods_, lookup_))
      JudgeActual(*history, *cores);
  } catch (const InputError&) {
    history.reset();  // The first reason stands.
  }

  // The pods are judged by what saturates them, whatever an autoscaler takes them to carry.
  void JudgeActual(const WorkloadHistory& history, double saturation) {
    ReplaySettings& settings = settings_.emplace(ReplaySettings{.engine = history.rule.engine, .is_quick = true});
    Policy& policy = *settings.engine.policy;
    policy.search.reset();
    policy.goal.reset();
    policy.target_is_capacity = false;
    Workload& pods = settings.workloads[history.labels] = history.workload;
    if (finding_.late_is_a_guess) pods.ceiling.reset();
    if (!pods.slo) pods.capacity = pods.target = saturation;
    if (startups_ && startups_->quick < pods.startup) settings.quickest_startup = startups_->quick;
    settings.reads_queue_length = pods.slo.has_value();
    const Duration step = settings.engine.step;
    const Timestamp end = StartOf(history.recording.end(), step);
    settings.test_from =
        std::max(examination_.test_from, StartOf(history.recording.begin() + settings.engine.StepsToForecast(), step));
    if (*settings.test_from + 1h > end) throw InputError("it has under an hour of load in the time that is scored");
    const Course course = CourseOf(history.recording, settings, history.labels, {*settings.test_from, end});
    const std::optional<foresail::Run> actual = RunActual(history.recording, step, history.labels, course);
    if (!actual) throw InputError("kube-state-metrics has too little history of its replicas");
    finding_.actual->late = actual->outcome.LateShare();
    finding_.actual->short_for = ScoreOf(*actual).short_for;
    finding_.timeline = TimelineOf(course, {&*actual}, kPointsInTimeline);
  }

  void Simulate(const WorkloadHistory& history) {
    const bool is_queue = history.workload.slo.has_value();
    if (!is_queue && !history.rule.engine.policy->search)
      throw InputError("it scales on a backlog, and Prometheus does not have what arrives at that");
    ReplayedLoad recent = history.Recent();
    const std::optional<CapacityFinding> learnt = is_queue ? std::nullopt : history.CapacityBy(examination_.test_from);
    std::optional<double> saturation = SaturationOf(history, recent, pods_, lookup_);
    if (learnt && saturation.value_or(0) < learnt->capacity) {
      finding_.late_is_a_guess = true;
      saturation = std::max(learnt->capacity, history.HighestUsualLoad()) / kLikelyCapacity;
    }
    if (saturation) JudgeActual(history, recent.capacity = *saturation);
    if (!is_queue && !learnt)
      throw InputError("it has too little history of replicas that kept up: that needs over a day");

    ReplaySettings& settings = *settings_;
    const OwnHpa own = finding_.workload.IsFixed() ? OwnHpa{HpaSpec{autoscaler_.min, autoscaler_.max}, finding_.cores}
                                                   : InTermsOf(recent, autoscaler_, lookup_);
    if (!own.spec) throw InputError("its autoscaler cannot be simulated, because " + own.why_left_out);
    if (own.guesses_a_metric)
      throw InputError("one of its metrics was not found in Prometheus; give its manifest with --hpa");
    settings.own_hpas[history.labels] = own;
    settings.contenders = {{kForesail}};
    if (learnt)
      PlanSearch(*learnt, std::min(*saturation, own.cpu_request.value_or(*saturation)), history.rule, settings);

    const Replay replay = RunReplay(history.recording, settings, [&](std::string_view, double) {
      if (examination_.stop.stop_requested()) throw std::runtime_error("stopped");
    });
    finding_.share_of_usual_load = history.MeanLoadSince(replay.start) /
                                   history.MeanLoadSince(std::min(replay.start, replay.end - std::chrono::weeks(1)));
    Conclude(replay.series.front(), own);
  }

  void PlanSearch(const CapacityFinding& learnt, double at_request, const RuleConfig& rule,
                  ReplaySettings& settings) const {
    constexpr double kWorthFinding = 1.05;
    settings.cpu_backstop_percent = rule.scale->cpu_backstop.value_or(kHighestCpuBackstop);
    settings.contenders.front().capacity = learnt.capacity;
    const double likely = std::min(kLikelyCapacity * at_request, learnt.knee ? learnt.knee->load : INFINITY);
    if (likely > kWorthFinding * learnt.capacity && !finding_.late_is_a_guess)
      settings.contenders.push_back({.name = kIfConfirmed, .capacity = likely});
  }

  void Conclude(const SeriesReplay& series, const OwnHpa& own) {
    if (series.gap_share > kMostGaps)
      throw InputError(
          fmt::format("its load is missing for {:.0f}% of the time that is scored", 100 * series.gap_share));
    finding_.simulated_hpa = ScoreOf(*series.Find(kOwnHpa));
    finding_.foresail = ScoreOf(*series.Find(kForesail));
    if (const foresail::Run* hotter = series.Find(kIfConfirmed)) finding_.if_confirmed = ScoreOf(*hotter);
    finding_.timeline = TimelineOf(series.course, {series.Find(kActual), series.Find(kOwnHpa), series.Find(kForesail)},
                                   kPointsInTimeline);
    Judge(finding_);
    if (finding_.verdict == Verdict::kUnknown) return;
    if (!finding_.workload.IsFixed()) finding_.remarks = PlainChanges(finding_, series, own);
    finding_.remarks.insert(finding_.remarks.end(), own.remarks.begin(), own.remarks.end());
    if (series.pinned_share > kNegligibleLateness && finding_.actual->late > 0)
      finding_.remarks.emplace_back(
          "At times its pods used all their CPU, which hides the demand, so what was late is an estimate.");
    if (finding_.late_is_a_guess)
      finding_.remarks.emplace_back("Its CPU does not show what saturates a replica, so what was late is a guess.");
    if (!finding_.startup)
      finding_.remarks.emplace_back("Its start-up time could not be measured, and is taken to be 2 minutes.");
  }

  const Examination& examination_;
  Finding& finding_;
  const Autoscaler& autoscaler_;
  Warnings warnings_;
  Lookup lookup_;
  PodQueries pods_;
  std::optional<PodQueries::Startups> startups_;
  std::optional<ReplaySettings> settings_;  // Once it is known what saturates a replica.
};

}  // namespace

Finding Examine(const DiscoveredWorkload& workload, const Examination& examination) {
  Finding finding{workload};
  try {
    Examiner(examination, finding).Run();
  } catch (const std::exception& error) {
    finding.verdict = Verdict::kUnknown;
    finding.reason = error.what();
  }
  return finding;
}

}  // namespace foresail::audit
