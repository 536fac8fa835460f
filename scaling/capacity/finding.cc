#include "scaling/capacity/finding.h"

#include <fmt/format.h>

#include "scaling/explanation.h"

namespace foresail {
namespace {

std::string DescribeSource(const CapacityFinding& finding) {
  const std::string carried = finding.carried ? ", and replicas have carried " + FormatLoad(*finding.carried) : "";
  switch (finding.source) {
    case CapacitySource::kHistory:
      return finding.state == SearchState::kNoGoal ? "replicas have routinely carried that"
                                                   : "replicas have carried that while the goal held";
    case CapacitySource::kSearch:
      return "it was raised step by step while the goal held" + carried;
    case CapacitySource::kKnee:
      return "the goal has broken not far above that";
    case CapacitySource::kBound:
      return "that is the bound set by search or by ceiling" + carried;
  }
  return {};
}

std::string_view Describe(SearchState state) {
  switch (state) {
    case SearchState::kNoGoal:
      return "Give a goal, and Foresail will look for more room.";
    case SearchState::kGoalMissing:
      return "The search has stopped, because the goal's query or ready has no value.";
    case SearchState::kGoalBroken:
      return "The search has stopped while the goal is broken.";
    case SearchState::kNotFollowed:
      return "The search waits until the workload follows the recommendation.";
    case SearchState::kAtBound:
      return "The search has reached its bound.";
    case SearchState::kAtKnee:
      return "The search has found the limit, and will try it again in some days.";
    case SearchState::kWaitingForLoad:
      return "The search waits for enough load to test it.";
    case SearchState::kRising:
      return "The search will raise it while the goal holds.";
  }
  return {};
}

std::string Describe(const Knee& knee) {
  return fmt::format(knee.was_reached ? fmt::runtime("The goal gives way at about {} (likely {} to {}).")
                                      : fmt::runtime("If its signal goes on as a queue's would, the goal gives way at "
                                                     "about {} (likely {} to {})."),
                     FormatLoad(knee.load), FormatLoad(knee.low), FormatLoad(knee.high));
}

std::string_view DescribeDoubt(const CapacityFinding& finding) {
  if (finding.may_be_far_too_low) {
    return " Its count has never moved with the load. If its replicas were idle, a rise in the load will ask for far "
           "too "
           "many; set search.min to a load that one surely carries.";
  }
  const bool is_held_up =
      finding.source == CapacitySource::kBound && finding.knee && finding.knee->high < finding.capacity;
  return is_held_up ? " The goal will break at this capacity; lower search.min." : "";
}

}  // namespace

std::string Explain(const CapacityFinding& finding) {
  return fmt::format("The capacity is {}: {}. {}{}{}", FormatLoad(finding.capacity), DescribeSource(finding),
                     finding.knee ? Describe(*finding.knee) + " " : "", Describe(finding.state),
                     DescribeDoubt(finding));
}

}  // namespace foresail
