#include "scaling/proposal.h"

#include <gtest/gtest.h>

namespace foresail {
namespace {

using namespace std::chrono_literals;
using enum PolicyKind;

constexpr Workload kWorkload{.target = 10, .min = 2, .max = 100};

Forecast ForecastOf(const std::vector<Band>& bands) {
  Forecast forecast{.origin = -1, .step = 1min, .bands = bands};
  for (const auto& [p50, p90, p99] : bands) {
    forecast.distributions.push_back({{p50, p50, (p50 + p90) / 2, p90, (p90 + p99) / 2, p99, p99 + (p99 - p90) / 2}});
  }
  return forecast;
}

TEST(Propose, SizesForTheForecastByPolicy) {
  const Forecast forecast =
      ForecastOf({{50, 60, 70}, {50, 60, 70}, {50, 60, 70}, {100, 121, 150}, {200, 300, 400}, {900, 990, 999}});
  const struct {
    const char* name;
    Policy policy;
    std::optional<int> want;
    std::optional<double> capacity;
  } cases[] = {
      {"a rare load may use the room above the target", {}, 11},
      {"unless there is none", {}, 15, 10},
      {"the median never does", {}, 10, 100},
      {"the peak of p90 within startup and delay", {.bound = Bound::kP90}, 13},
      {"another bound", {.bound = Bound::kP99}, 15},
      {"slower pods look further", {.startup = 3min, .bound = Bound::kP90}, 30},
      {"headroom", {.bound = Bound::kP90, .headroom = 0.5}, 19},
      {"never past the maximum", {.startup = 4min, .headroom = 1}, 100},
      {"hybrid takes the mean of five minutes", {.kind = kHybrid}, 9},
      {"reactive has none", {.kind = kReactive}, std::nullopt},
  };
  for (const auto& c : cases) {
    Workload workload = kWorkload;
    workload.capacity = c.capacity;
    EXPECT_EQ(Propose(c.policy, {.load = 50, .workload = workload, .forecast = &forecast}, {}).predictive, c.want)
        << c.name;
  }
}

TEST(Propose, KeepsAMarginBelowACapacityAlone) {
  const Policy policy{.target_is_capacity = true};
  Workload rated = kWorkload;
  rated.capacity = rated.target;
  const Forecast forecast = ForecastOf({{140, 150, 160}});
  const Proposal priced = Propose(policy, {.load = 140, .workload = rated, .forecast = &forecast}, {});
  EXPECT_EQ(std::pair(priced.reactive, priced.Replicas()), std::pair(14, 17));
  EXPECT_GT(priced.worth_keeping, priced.planned_load);

  const Event sale{.factor = 2};
  Observation on_sale{.load = 140, .workload = rated, .forecast = &forecast, .event_load = 280};
  on_sale.events.with_factor = &sale;
  EXPECT_EQ(Propose(policy, on_sale, {}).Replicas(), 40);

  Observation blind{.load = 140, .workload = rated};
  EXPECT_EQ(Propose(policy, blind, {}).Replicas(), 20);
  EXPECT_EQ(Propose({.kind = kReactive, .target_is_capacity = true}, blind, {}).Replicas(), 20);
  blind.doubt = Cause::kReadingHistory;
  blind.workload.current = 17;
  EXPECT_EQ(Propose(policy, blind, {}).Replicas(), 14) << "a restart must not add to what runs";
}

TEST(Propose, ReactsToTheLiveLoadByPolicy) {
  const struct {
    const char* name;
    PolicyKind kind;
    std::optional<Previous> previous;
    double load;
    int want;
    bool burst;
  } cases[] = {
      {"part of a replica rounds up", kForesail, {}, 41, 5, false},
      {"rounding error does not", kForesail, {}, 40.000000001, 4, false},
      {"idleness keeps the minimum", kForesail, {}, 0, 2, false},
      {"a flood stops at the maximum", kForesail, {}, 1e18, 100, false},
      {"a rise of 30% is no burst", kForesail, Previous{100}, 130, 13, false},
      {"more is, and the count plays no part", kForesail, Previous{100, {}, 50, 50}, 131, 14, true},
      {"so is a rise from nothing", kForesail, Previous{0}, 50, 5, true},
      {"noise near zero is not", kForesail, Previous{1}, 9, 2, false},
      {"nor is a rise that was planned for", kForesail, Previous{100, 520}, 500, 50, false},
      {"hybrid grows the count as the load grew", kHybrid, Previous{100, {}, 15, 15}, 150, 23, true},
      {"and at most doubles it in 30 s", kHybrid, Previous{100, {}, 15, 10}, 500, 20, true},
      {"after a load of 0 it divides", kHybrid, Previous{0, {}, 2, 2}, 500, 50, false},
  };
  for (const auto& c : cases) {
    const Proposal proposal = Propose({.kind = c.kind}, {.load = c.load, .workload = kWorkload}, c.previous);
    EXPECT_EQ(proposal.reactive, c.want) << c.name;
    EXPECT_EQ(proposal.burst, c.burst) << c.name;
  }
}

}  // namespace
}  // namespace foresail
