#include "scaling/explanation.h"

#include <fmt/format.h>

#include "scaling/queueing/notation.h"
#include "scaling/queueing/queue.h"
#include "scaling/queueing/twin.h"

namespace foresail {
namespace {

std::string Replicas(int count) { return fmt::format("{} replica{}", count, count == 1 ? "" : "s"); }

std::string Describe(const Event& event) {
  return event.name.empty() ? "a planned event" : fmt::format("the event {}", event.name);
}

std::string DescribePlan(const Policy& policy, const Observation& seen, const Proposal& proposal) {
  const double planned_load = *proposal.planned_load;
  if (proposal.is_for_event) {
    return fmt::format(
        "{} brings {}{}", Describe(*seen.events.with_factor), FormatLoad(*seen.event_load),
        planned_load > *seen.event_load ? fmt::format(", or {} with a margin,", FormatLoad(planned_load)) : "");
  }
  if (policy.kind == PolicyKind::kTwin) return fmt::format("the load is heading for {}", FormatLoad(planned_load));
  if (policy.kind == PolicyKind::kHybrid) {
    return fmt::format("the forecast averages {} over the next 5m", FormatLoad(planned_load));
  }
  const std::string bound = policy.bound ? fmt::format("'s {}", NameOf(*policy.bound)) : ", with its safety margin,";
  return fmt::format("the forecast{} reaches {} within {}", bound, FormatLoad(planned_load),
                     FormatDuration(policy.Lead() + std::chrono::round<std::chrono::seconds>(seen.lag)));
}

std::string DescribeSizing(const Policy& policy, const Workload& workload) {
  if (!workload.slo) {
    return fmt::format("one replica {} {}", policy.target_is_capacity ? "can carry" : "carries",
                       FormatLoad(workload.target));
  }
  if (!IsAttainable(*workload.slo)) return DescribeUnattainable(*workload.slo);
  return fmt::format("{} a {} of {}", policy.shared_latency ? "its part of the group's goal is" : "the goal is",
                     NameOfLatency(workload.slo->percentile), FormatLatency(workload.slo->latency));
}

// What the count would be with no bounds, and what calls for that.
std::string DescribeNeed(const Observation& seen, const Proposal& proposal) {
  if (proposal.unbounded == proposal.unbounded_reactive) return fmt::format("the load needs {}", proposal.unbounded);
  return fmt::format("{} needs {}, and the live load {}",
                     proposal.is_for_event ? Describe(*seen.events.with_factor) : "the forecast", proposal.unbounded,
                     proposal.unbounded_reactive);
}

std::string DescribeLiveLoad(const Observation& seen, const Proposal& proposal) {
  const Workload& workload = seen.workload;
  const bool drains = workload.slo && LoadWithBacklog(seen.load, *workload.slo, workload.readings) > seen.load;
  return fmt::format(
      "the load {} {}{}", proposal.burst ? "has burst to" : "is", FormatLoad(seen.load),
      drains ? fmt::format(", with a backlog of {} to clear,", FormatLoad(*workload.readings.queue_length)) : "");
}

std::string DescribeReactiveMargin(const Policy& policy, const Observation& seen) {
  if (seen.forecast && seen.tuning && seen.tuning->margin.utilisation) {
    return fmt::format("; its forecasts have done no better than running at up to {:g}% of capacity",
                       100 * *seen.tuning->margin.utilisation);
  }
  return RunsAtUsualUtilisation(policy, seen)
             ? fmt::format("; they run at up to {:g}% of that", 100 * kUsualUtilisation)
             : "";
}

std::string DescribeRemedy(const Policy& policy, const Shortfall& shortfall) {
  if (shortfall.is_for_max) return "Raise max";
  if (policy.bound) return "Remove bound, so that the margin can be chosen to meet it";
  std::string remedy = shortfall.quick_start_would_do
                           ? "Replicas that started within seconds would meet it. Otherwise list"
                           : "A faster start-up alone would not meet it. List";
  remedy += " the surges under events, lower objective, or raise min";
  if (shortfall.replicas_to_meet)
    remedy += fmt::format(": it takes about {:.1f} times the replicas", *shortfall.replicas_to_meet);
  return remedy;
}

std::string DescribeMaximum(const Observation& seen, const Proposal& proposal) {
  const Workload& workload = seen.workload;
  if (!workload.slo) return DescribeNeed(seen, proposal);
  if (!proposal.out_of_reach) return "it meets the goal, but with less margin than was planned";
  if (!IsAttainable(*workload.slo)) return DescribeUnattainable(*workload.slo);
  return "the goal is out of reach with so few";
}

std::string_view DescribeBreach(const Goal& goal, std::optional<double> signal) {
  if (!signal) return "was broken when its signal went missing";
  return *signal > goal.limit ? "is broken" : "was just broken";
}

std::string Because(const Policy& policy, const Observation& seen, const Decision& decision) {
  const double load = seen.load;
  const Proposal& proposal = decision.proposal;
  const auto share = [&] {
    return DescribeSizing(policy, seen.workload) +
           (policy.headroom > 0 ? fmt::format(", with {:g}% to spare", 100 * policy.headroom) : "");
  };
  const auto left = [&] { return FormatDuration(std::chrono::ceil<std::chrono::seconds>(decision.until - seen.now)); };
  const auto enough = [&] { return fmt::format("{} would do for now", proposal.Replicas()); };
  const auto plan = [&] {
    return fmt::format("{} and {}; the live load needs {}", DescribePlan(policy, seen, proposal), share(),
                       proposal.unbounded_reactive);
  };
  switch (decision.cause) {
    case Cause::kLiveLoad:
      return fmt::format("{} and {}{}", DescribeLiveLoad(seen, proposal), share(),
                         DescribeReactiveMargin(policy, seen));
    case Cause::kForecast:
      return plan();
    case Cause::kMin:
      return "that is the minimum; " + DescribeNeed(seen, proposal);
    case Cause::kMax:
      return "that is the maximum; " + DescribeMaximum(seen, proposal);
    case Cause::kHold:
      return fmt::format("that count is held for another {} in case it is needed; {}", left(), enough());
    case Cause::kSteady:
      return fmt::format("the load may soon need that many again; {}", enough());
    case Cause::kFloor:
      return fmt::format("surges have come with no warning, so that many stay ready; {}", enough());
    case Cause::kEvent:
      return decision.desired == proposal.Replicas()
                 ? plan()
                 : fmt::format("{} asks for them; {}", Describe(*seen.events.with_min), enough());
    case Cause::kScaleDownLimit:
      return fmt::format("the count comes down gradually; {}", enough());
    case Cause::kIncident:
      return fmt::format("the load of {} is far below its forecast, as in an outage; the count is held for up to {}",
                         FormatLoad(load), left());
    case Cause::kGoal:
      return fmt::format("the goal {}, so replicas are added in case the load is the cause; otherwise {}",
                         DescribeBreach(*policy.goal, seen.workload.readings.signal), enough());
    case Cause::kUnhealthy:
      return "healthy is not 1, so nothing scales down";
    case Cause::kRecovering:
      return fmt::format("after a start or a gap, the load may read low for another {}", left());
    case Cause::kImpaired:
      return "the history, a setting or its share of the group's goal is in doubt, so nothing scales down";
    case Cause::kStalled:
      return fmt::format("its samples stopped coming {} ago, so nothing scales down",
                         FormatDuration(std::chrono::round<std::chrono::seconds>(seen.lag)));
    case Cause::kNoTotal:
      return "expr is not a total load, so nothing scales down";
    case Cause::kPinned:
      return fmt::format("the load of {} is all that the ready replicas can show, so nothing scales down",
                         FormatLoad(load));
    case Cause::kMissingTerms:
      return fmt::format("input series are missing from the load of {}, and may carry {} more", FormatLoad(load),
                         FormatLoad(seen.unseen));
    case Cause::kUnconfirmed:
      return fmt::format(
          "the load is far above its usual peak and may be a wrong sample; until it lasts, it is followed up to {}",
          FormatLoad(*seen.unconfirmed));
    case Cause::kUntuned:
      return fmt::format("its margin is not tuned yet, so running replicas stay unless they are clearly spare; {}",
                         enough());
    case Cause::kNoLoad:
      return "there is no load to decide on";
    case Cause::kReadingHistory:
      return "the history is still being read, so nothing scales down";
  }
  return {};
}

}  // namespace

std::string Explain(const Policy& policy, const Observation& seen, const Decision& decision) {
  if (!decision.desired) return "No recommendation until the history is read, because the current count is not known.";
  std::string text = fmt::format("{}, because {}.", Replicas(*decision.desired), Because(policy, seen, decision));
  // A goal that is out of reach has been explained.
  if (seen.tuning && seen.tuning->shortfall && !decision.proposal.out_of_reach) {
    text += " " + Explain(policy, *seen.tuning->shortfall);
  }
  return text;
}

std::string Explain(const Policy& policy, const Shortfall& shortfall) {
  return fmt::format("The objective of {:g}% is out of reach: about {:.2g}% of the last days' load was late. {}.",
                     100 * policy.objective, std::min(100 * shortfall.late, 99.0), DescribeRemedy(policy, shortfall));
}

std::string FormatLoad(double load) {
  return load >= 100 && load < 1e9 ? fmt::format("{:.0f}", load) : fmt::format("{:.3g}", load);
}

}  // namespace foresail
