#include <gmock/gmock.h>

#include "scaling/decision.h"
#include "scaling/guards/hold.h"
#include "scaling/guards/missing_inputs.h"
#include "scaling/guards/planned_event.h"
#include "scaling/guards/standby.h"
#include "scaling/guards/steady.h"
#include "tests/support/generated_load.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;
using enum Cause;

// One guard at a time, with 40 replicas decided last, and a target of 10.
class Guard : public testing::Test {
 protected:
  Moment Now(std::optional<Duration> elapsed = 15s) const {
    return {policy, seen, signals, last, elapsed, policy.hold};
  }

  static int Replicas(const std::optional<Floor>& floor) { return floor ? floor->replicas : 0; }

  Policy policy;
  Observation seen{.now = kMonday, .load = 100, .workload = {.target = 10}};
  Signals signals;
  int last = 40;
};

TEST_F(Guard, HoldKeepsTheHighestRecentNeed) {
  signals.needs.Add(kMonday + 2min, 30);
  signals.needs.Add(kMonday, 40);  // Out of order.
  signals.needs.Add(kMonday + 1min, 20);
  signals.needs.Add(kMonday + 3min, 5);
  for (const auto& [after, replicas] : {std::pair<Duration, int>{299s, 40}, {5min, 30}, {7min, 5}, {1h, 5}}) {
    seen.now = kMonday + after;
    EXPECT_EQ(Hold(Now()).replicas, replicas) << FormatDuration(after);
  }
}

TEST_F(Guard, HoldLengthensWithUpToThreeBursts) {
  for (const Duration hold : {5min, 10min, 15min, 15min}) {
    signals.bursts.See(seen.now += 2min, true, 100);
    EXPECT_EQ(HoldFor(policy, seen, signals.bursts), hold);
    EXPECT_EQ(HoldFor({.kind = PolicyKind::kHybrid}, seen, signals.bursts), 5min);
  }
}

TEST_F(Guard, DescentHalvesEachMinuteAndNotAcrossAGap) {
  const std::pair<std::optional<Duration>, int> cases[] = {{0s, 40}, {1min, 20}, {3min, 5}, {std::nullopt, 40}};
  for (const auto& [elapsed, replicas] : cases) EXPECT_EQ(DescentGuard().Keep(Now(elapsed)).replicas, replicas);
  policy.hold = 0s;
  EXPECT_EQ(DescentGuard().Keep(Now()).replicas, 0);
}

TEST_F(Guard, DoubtKeepsWhatRunsForEachReason) {
  const std::pair<Observation, Cause> cases[] = {{{.workload = {.current = 50}, .unconfirmed = 900}, kUnconfirmed},
                                                 {{.workload = {.current = 50}, .doubt = kStalled}, kStalled},
                                                 {{.workload = {.current = 50, .healthy = false}}, kUnhealthy}};
  EXPECT_FALSE(DoubtGuard().Keep(Now()));
  for (const auto& [doubtful, cause] : cases) {
    seen = doubtful;
    EXPECT_THAT(DoubtGuard().Keep(Now()), testing::Optional(testing::FieldsAre(50, cause, testing::_)));
  }
}

TEST_F(Guard, DoubtLastsForARateWindowAfterAGap) {
  DoubtGuard guard;
  EXPECT_EQ(Replicas(guard.Keep(Now(std::nullopt))), 40);
  for (const auto& [after, replicas] : {std::pair<Duration, int>{59s, 40}, {1min, 0}}) {
    seen.now = kMonday + after;
    EXPECT_EQ(Replicas(guard.Keep(Now())), replicas);
  }
}

TEST_F(Guard, IncidentNeedsAFallOfHalfAndBeyondTheUsualSwing) {
  const std::tuple<Band, double, int> cases[] = {
      {{400, 420, 440}, 190, 40}, {{400, 420, 440}, 210, 0}, {{400, 560, 720}, 100, 0}, {{400, 560, 720}, 70, 40}};
  for (const auto& [foreseen, load, replicas] : cases) {
    seen.foreseen = foreseen;
    seen.load = load;
    EXPECT_EQ(Replicas(IncidentGuard().Keep(Now())), replicas) << load;
  }
}

TEST_F(Guard, IncidentEndsInAnOrdinaryHoldWhenTheLoadIsBack) {
  IncidentGuard guard;
  seen.foreseen = Band{400, 420, 440};
  EXPECT_EQ(guard.Keep(Now())->cause, kIncident);
  seen.load = 300;
  seen.now += 4min;
  EXPECT_THAT(guard.Keep(Now()), testing::Optional(testing::FieldsAre(40, kHold, kMonday + 5min)));
  seen.now += 1min;
  EXPECT_FALSE(guard.Keep(Now()));
}

TEST_F(Guard, SteadyKeepsWhatIsWorthKeepingButAddsNothing) {
  for (const auto& [load, replicas] : {std::pair{0.0, 0}, {375, 38}, {900, 40}}) {
    EXPECT_EQ(Steady(Now(), {.worth_keeping = load}).replicas, replicas);
  }
}

TEST_F(Guard, MissingInputsKeepTwiceTheirLoadButAddNothing) {
  for (const auto& [unseen, replicas] : {std::pair{0, 0}, {50, 20}, {500, 40}}) {
    seen.unseen = unseen;
    EXPECT_EQ(Replicas(MissingInputs(Now())), replicas);
  }
}

TEST_F(Guard, StandbyAndEventsAskForTheirOwn) {
  EXPECT_FALSE(Standby(Now()) || PlannedEvent(Now()));
  seen.tuning = Tuning{.floor = 65};
  const Event sale{.min = 12};
  seen.events.with_min = &sale;
  EXPECT_EQ(Replicas(Standby(Now())), 7);
  EXPECT_EQ(Replicas(PlannedEvent(Now())), 12);
}

}  // namespace
}  // namespace foresail
