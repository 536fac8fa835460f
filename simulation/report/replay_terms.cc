#include "simulation/report/replay_terms.h"

#include <fmt/format.h>

#include "scaling/explanation.h"
#include "scaling/queueing/notation.h"
#include "simulation/report/page.h"

namespace foresail {
namespace {

constexpr auto kRuns = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"foresail", "Foresail's default policy: it forecasts the load, and chooses a margin from how sure it is."},
    {"hybrid",
     "Foresail with the policy of Chen, Ye and Cao (2025): the mean forecast of the next 5 minutes, and more in a "
     "burst. On a noisy "
     "load it runs up to max."},
    {"twin", "Foresail with the policy of Fé et al.: the load's trend, one evaluation ahead."},
    {"reactive", "Foresail with no forecast: the load now, with Foresail's guards."},
    {kActual, "The replicas that really ran."},
    {kOwnHpa, "Your own HPA, simulated."},
    {"hpa50", "An HPA that aims at 50% of CPU, with the default behavior."},
    {"hpa70", "The same at 70%."},
    {"hpa90", "The same at 90%."},
    {kBestHpa, "The cheapest of many HPAs that serves the load as well as foresail. It is chosen in hindsight."},
    {kObjectiveHpa, "The cheapest of many HPAs that meets the objective. It is chosen in hindsight."},
});

// Settings from PromQL may differ between the series.
std::string Spread(const Replay& replay, const auto& value_of, const auto& format) {
  const auto [least, most] = std::ranges::minmax_element(replay.series, {}, value_of);
  const std::string low = format(value_of(*least));
  const std::string high = format(value_of(*most));
  return low == high ? low : fmt::format("{} to {}", low, high);
}

void AddSizing(const Replay& replay, web::List& terms) {
  const Workload& first = replay.series.front().workload;
  const auto add_load = [&](std::string_view term, std::string_view meaning, const auto& value_of) {
    terms.emplace_back(Term(term, meaning, Spread(replay, value_of, FormatLoad)));
  };
  if (first.slo) {
    terms.emplace_back(Term("slo", fmt::format("The limit on the {}.", NameOfLatency(first.slo->percentile)),
                            FormatLatency(first.slo->latency)));
    const auto service_time = [](const SeriesReplay& one) { return one.workload.slo->service.time; };
    terms.emplace_back(
        Term("service_time", "How long a request takes with no wait.", Spread(replay, service_time, FormatLatency)));
  } else if (!replay.policy.target_is_capacity) {
    add_load("target", "The load that one replica should carry.",
             [](const SeriesReplay& one) { return one.workload.target; });
  }
  add_load("capacity", "The most load that one replica can carry.",
           [](const SeriesReplay& one) { return one.course.model.capacity; });
}

}  // namespace

web::List PolicyTerms(const Replay& replay) {
  web::List terms;
  for (const auto& run : kRuns) {
    if (std::ranges::any_of(replay.series, [&](const SeriesReplay& series) { return series.Find(run.first); }))
      terms.emplace_back(Term(run.first, run.second));
  }
  return terms;
}

web::List SettingTerms(const Replay& replay) {
  const Policy& policy = replay.policy;
  web::List terms;
  AddSizing(replay, terms);
  const auto add = [&](std::string_view term, const std::string& value, std::string_view meaning) {
    terms.emplace_back(Term(term, meaning, value));
  };
  const auto count = [&](int Course::*bound) {
    return Spread(
        replay, [&](const SeriesReplay& one) { return one.course.*bound; },
        [](int replicas) { return replicas == kMostReplicas ? "none" : std::to_string(replicas); });
  };
  const auto startup = [](const SeriesReplay& one) { return one.course.model.startup; };
  add("objective", fmt::format("{:g}%", 100 * policy.objective), "The share of the load that must not be late.");
  add("startup", Spread(replay, startup, FormatDuration), "From asking for a pod until it serves.");
  add("delay", FormatDuration(policy.delay), "How old the load is by the time that the HPA acts on it.");
  add("min", count(&Course::min), "The fewest replicas.");
  add("max", count(&Course::max), "The most replicas.");
  add("hold", policy.hold_is_set ? FormatDuration(policy.hold) : "tuned",
      "How long replicas stay after they were last needed.");
  add("bound", policy.bound ? std::string(NameOf(*policy.bound)) : "tuned",
      "How far above the median forecast to plan.");
  add("headroom", fmt::format("{:g}%", 100 * policy.headroom), "Spare capacity on top of that.");
  add("model", std::string(NameOf(replay.model)), "What forecasts the load.");
  return terms;
}

}  // namespace foresail
