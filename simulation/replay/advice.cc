#include "simulation/replay/advice.h"

#include <fmt/format.h>

#include <cmath>

#include "scaling/explanation.h"

namespace foresail {
namespace {

// A smaller saving does not repay one more thing to run.
constexpr double kWorthwhilePercent = 5;

// An HPA that takes over this many times our pods to meet the objective is no advice.
constexpr double kLargestPracticalMultiple = 2;
constexpr double kGapsWorthNoting = 0.02;

// A simulation of what ran should come this near to it.
constexpr double kFaithfulPercent = 10;

double PercentMore(const Outcome& ours, const Outcome& theirs) {
  return std::round(100 * (ours.replica_hours / theirs.replica_hours - 1));
}

std::string Compare(const Outcome& ours, const Outcome& theirs, std::string_view them) {
  const double percent = PercentMore(ours, theirs);
  const std::string hours =
      percent == 0 ? "as many replica-hours as"
                   : fmt::format("{:.0f}% {} replica-hours than", std::abs(percent), percent < 0 ? "fewer" : "more");
  return fmt::format("Foresail takes {} {}, with {} of the load late against {}.", hours, them,
                     FormatShare(ours.LateShare()), FormatShare(theirs.LateShare()));
}

Advice KeepHpa(const SeriesReplay& series, const TriedHpa& hpa, std::string_view row) {
  return {"hpa",
          {fmt::format("Keep your HPA, with these settings: {}.", Describe(hpa.settings, series.course)),
           fmt::format("That is {}, chosen in hindsight, so check it on other weeks too.", row),
           Compare(series.runs.front().outcome, hpa.outcome, "it")}};
}

Advice WhenMissed(const SeriesReplay& series, double allowed) {
  const std::optional<TriedHpa>& hpa = series.objective_hpa;
  const double multiple = hpa ? hpa->outcome.replica_hours / series.runs.front().outcome.replica_hours : 0;
  if (hpa && multiple <= kLargestPracticalMultiple) return KeepHpa(series, *hpa, kObjectiveHpa);
  const std::string missed = fmt::format("Foresail misses the objective of {} late at most", FormatShare(allowed));
  if (!hpa)
    return {"neither", {fmt::format("{}, as does any HPA with at most {} replicas.", missed, series.course.max)}};
  return {
      "neither",
      {fmt::format("{}, and an HPA that meets it takes {:.1f} times the replica-hours. Look for a surge that nothing "
                   "could foresee, or lower the objective.",
                   missed, multiple)}};
}

Advice WhenMet(const SeriesReplay& series) {
  const Outcome& ours = series.runs.front().outcome;
  const std::optional<TriedHpa>& hpa = series.best_hpa;
  if (!hpa) return {"foresail", {"Foresail helps here: no HPA serves this load as well."}};
  if (PercentMore(ours, hpa->outcome) > -kWorthwhilePercent) return KeepHpa(series, *hpa, kBestHpa);
  Advice advice{"foresail",
                {fmt::format("Foresail helps here. The cheapest HPA that serves as well has these settings: {}.",
                             Describe(hpa->settings, series.course)),
                 Compare(ours, hpa->outcome, "it")}};
  // Being on time more often than was asked is not worth what it costs an HPA.
  if (const auto& lenient = series.objective_hpa; lenient && PercentMore(hpa->outcome, lenient->outcome) > 0)
    advice.sentences.push_back(Compare(ours, lenient->outcome, "the cheapest HPA that only meets the objective"));
  return advice;
}

// Then one replica is nearly idle at the peak, which is most often a slip of the unit.
std::optional<std::string> DoubtSizing(const Policy& policy, const SeriesReplay& series) {
  constexpr double kFarAbove = 2;
  const double peak = std::ranges::max(series.course.load);
  const double each = series.workload.target;
  if (peak * kFarAbove > each) return std::nullopt;
  const std::string_view setting = series.workload.slo         ? "service time"
                                   : policy.target_is_capacity ? "capacity"
                                                               : "target";
  return fmt::format(
      "The load peaks at {}, far below the {} that one replica carries, so there is nothing to scale. Check the {}: a "
      "replica's load must be in the unit of the load, such as requests a second.",
      FormatLoad(peak), FormatLoad(each), setting);
}

}  // namespace

std::string Advice::Summary() const { return fmt::format("{}", fmt::join(sentences, " ")); }

Advice Advise(const Replay& replay, const SeriesReplay& series) {
  const Outcome& ours = series.runs.front().outcome;
  const double allowed = 1 - replay.policy.objective;
  Advice advice = ours.LateShare() <= allowed ? WhenMet(series) : WhenMissed(series, allowed);
  std::vector<std::string>& sentences = advice.sentences;
  if (const auto doubt = DoubtSizing(replay.policy, series)) return {advice.word, {*doubt}};
  if (series.shortfall && advice.word == "neither") sentences.push_back(Explain(replay.policy, *series.shortfall));
  const Run* own = series.Find(kOwnHpa);
  const Run* actual = series.Find(kActual);
  if (own) sentences.push_back(Compare(ours, own->outcome, "your HPA as it is"));
  if (actual) sentences.push_back(Compare(ours, actual->outcome, "what really ran"));
  if (!own && !actual) sentences.push_back(Compare(ours, series.Find("hpa50")->outcome, "an HPA at 50%"));
  if (const double off = own && actual ? PercentMore(own->outcome, actual->outcome) : 0;
      std::abs(off) > kFaithfulPercent) {
    sentences.push_back(
        fmt::format("Your HPA runs {:.0f}% {} here than really ran, so trust these figures less; check that it is the "
                    "one that ran, and --startup.",
                    std::abs(off), off < 0 ? "fewer replica-hours" : "more replica-hours"));
  }
  sentences.insert(sentences.end(), series.remarks.begin(), series.remarks.end());
  if (series.pinned_share > kNegligibleLateness) {
    sentences.push_back(
        fmt::format("For {} of the time the load was pinned at its ceiling, which hides the demand. That is taken to "
                    "be what showed "
                    "just after, so the late shares are estimates.",
                    FormatShare(series.pinned_share)));
  }
  if (series.cpu_is_of_ceiling) {
    sentences.push_back(fmt::format(
        "A CPU percentage here is of {} a replica, which may be the limit; give --hpa to make it of the request.",
        FormatLoad(series.course.model.capacity)));
  }
  if (series.learnt) {
    sentences.push_back(
        fmt::format("All this takes a replica to saturate at {}, which is what the history shows. A search for "
                    "more needs real replicas; give --capacity to see what it might find.",
                    FormatLoad(series.course.model.capacity)));
  }
  if (series.capacity_is_a_guess) {
    sentences.push_back(fmt::format("All this takes a replica to saturate at {}; give --capacity if you know better.",
                                    FormatLoad(series.course.model.capacity)));
  }
  if (series.gap_share > kGapsWorthNoting) {
    sentences.push_back(fmt::format("{:.0f}% of the steps have no sample, and the last load was taken to go on.",
                                    100 * series.gap_share));
  }
  return advice;
}

Advice AdviseOnAll(const Replay& replay) {
  if (replay.series.size() == 1) return Advise(replay, replay.series.front());
  std::map<std::string_view, int> words;
  for (const SeriesReplay& series : replay.series) ++words[Advise(replay, series).word];
  Advice advice{words.size() == 1 ? words.begin()->first : "mixed"};
  advice.sentences.push_back(fmt::format(
      "Of these {} series, Foresail helps on {}, an HPA does as well on {}, and neither meets the objective "
      "at a fair cost on {}.",
      replay.series.size(), words["foresail"], words["hpa"], words["neither"]));
  const std::vector<Run> totals = Totals(replay);
  const auto compare = [&](std::string_view row, std::string_view them) {
    const auto theirs = std::ranges::find(totals, row, &Run::name);
    if (theirs != totals.end())
      advice.sentences.push_back("In all, " + Compare(totals.front().outcome, theirs->outcome, them));
    return theirs != totals.end();
  };
  if (!compare(kActual, "what really ran") && !compare(kOwnHpa, "your HPAs")) compare("hpa50", "HPAs at 50%");
  compare(kBestHpa, "the best HPA for each");
  return advice;
}

std::string Describe(const HpaSettings& settings, const Course& course) {
  if (settings.percent == 0) return fmt::format("minReplicas and maxReplicas both {}", settings.min);
  const std::string target = settings.on_cpu
                                 ? fmt::format("CPU at {}%", settings.percent)
                                 : fmt::format("the load as its metric with an averageValue of {}",
                                               FormatLoad(settings.percent / 100.0 * course.model.capacity));
  return fmt::format("{}, a scale-down window of {} and minReplicas {}", target, FormatDuration(settings.window),
                     settings.min);
}

std::string FormatShare(double share) { return fmt::format("{:.2f}%", 100 * share); }

}  // namespace foresail
