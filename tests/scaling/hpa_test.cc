#include <gmock/gmock.h>

#include "scaling/hpa/controller.h"
#include "scaling/hpa/deployment.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;
using enum HpaMetric::Kind;
using enum HpaRules::Select;
using testing::ElementsAre;

constexpr Timestamp kNow{std::chrono::days(20'000)};
constexpr HpaMetric kHalfCpu{kCpu, 50};
constexpr HpaMetric kCount{kAverageValue, 1};

// Each requests 1000m.
PodGroup Ready(int count, std::int64_t usage) {
  return {count, false, true, kNow - 1h, kNow - 1h, PodGroup::Sample{kNow, 15s, usage, usage}};
}
PodGroup Missing(int count) { return {count, false, true, kNow - 1h, kNow - 1h}; }
PodGroup Pending(int count) { return {.count = count, .pending = true, .ready = false}; }

ClusterView ViewOf(const std::vector<PodGroup>& pods, std::optional<double> external = {}) {
  int count = 0;
  for (const PodGroup& group : pods) count += group.count;
  return {.now = kNow, .replicas = count, .status_replicas = count, .pods = pods, .external = external};
}

std::optional<int> Proposal(HpaMetric metric, const std::vector<PodGroup>& pods, std::optional<double> external = {},
                            Tolerance tolerance = {}) {
  return ProposeFor(metric, ViewOf(pods, external), tolerance, {});
}

// The counts that follow when an external metric asks for each of these in turn, a tick apart.
std::vector<int> Follow(std::optional<HpaBehavior> behavior, int replicas, const std::vector<double>& asked,
                        int min = 1) {
  HpaController controller({min, 100, {kCount}, std::move(behavior)}, {.downscale_stabilisation = 3 * kTick});
  std::vector<int> counts;
  Timestamp now = kNow;
  for (const double count : asked) {
    replicas = controller.Sync({.now = now, .replicas = replicas, .status_replicas = replicas, .external = count});
    counts.push_back(replicas);
    now += kTick;
  }
  return counts;
}

TEST(HpaProposal, ScalesByTheRatioOfUsageToTarget) {
  EXPECT_EQ(Proposal({kPods, 0.1}, {Ready(2, 200)}), 4);
  EXPECT_EQ(Proposal({kPods, 0.1}, {Ready(2, 50)}), 1);
  EXPECT_EQ(Proposal(kHalfCpu, {Ready(10, 559)}), 10);
  EXPECT_EQ(Proposal(kHalfCpu, {Ready(10, 560)}), 12);
  EXPECT_EQ(Proposal(kHalfCpu, {Ready(25, 560)}), 29) << "1.12 x 25 is just above 28 in floating point";
  EXPECT_EQ(Proposal(kCount, {Ready(1, 0)}, 4.2), 5);
  EXPECT_EQ(Proposal({kValue, 1}, {Ready(2, 0), Pending(1)}, 3), 6);
  EXPECT_EQ(Proposal({kValue, 1}, {Pending(2)}, 6), 0);
}

TEST(HpaProposal, IgnoresWhatIsWithinTheTolerance) {
  for (const auto& [from, to] : {std::pair{10, 11}, {10, 9}, {20, 21}, {20, 22}, {20, 19}, {20, 18}, {100, 101}}) {
    EXPECT_EQ(Proposal(kCount, {Pending(from)}, to), from);
    EXPECT_EQ(Proposal(kCount, {Pending(from)}, to, {.down = 0}), std::min(from, to));
    EXPECT_EQ(Proposal(kCount, {Pending(from)}, to, {.up = 0}), std::max(from, to));
  }
  for (const auto& [from, to] : {std::pair{9, 10}, {9, 8}, {20, 23}, {20, 17}}) {
    EXPECT_EQ(Proposal(kCount, {Pending(from)}, to), to);
  }
  EXPECT_EQ(Proposal(kHalfCpu, {Ready(10, 510)}, {}, {0, 0}), 11);
}

TEST(HpaProposal, ARolloutsSurgeLeaksIn) {
  EXPECT_EQ(ProposeFor(kCount, {.replicas = 20, .status_replicas = 25, .external = 24}, {}, {}), 25);
}

TEST(HpaProposal, TheSecondPassDampsTheMove) {
  EXPECT_EQ(Proposal(kHalfCpu, {Ready(4, 1000), Pending(2)}), 8);
  EXPECT_EQ(Proposal(kHalfCpu, {Ready(4, 800), Pending(2)}), 6) << "into the tolerance";
  EXPECT_EQ(Proposal(kHalfCpu, {Ready(4, 600), Missing(4)}), 8) << "across the target";
  EXPECT_EQ(Proposal(kHalfCpu, {Ready(4, 250), Pending(4)}), 2) << "unready pods do not damp a fall";
  EXPECT_EQ(Proposal(kHalfCpu, {Ready(8, 100), Missing(2)}), 6) << "a missing pod uses all of its request";
  EXPECT_EQ(Proposal({kCpu, 200}, {Ready(8, 0), Missing(2)}), 2) << "or the target, if that is more";
  EXPECT_EQ(Proposal({kPods, 0.5}, {Ready(8, 100), Missing(2)}), 4) << "of its own metric, the target";
  EXPECT_EQ(Proposal(kHalfCpu, {Missing(2), Pending(1)}), std::nullopt);
}

TEST(HpaProposal, LeavesOutTheCpuOfAPodThatIsStarting) {
  const auto counts = [](HpaMetric metric, bool ready, Duration age, Duration until_change) {
    PodGroup pod = Ready(1, 1000);
    pod.ready = ready;
    pod.started = kNow - age;
    pod.readiness_changed = pod.started + until_change;
    return Proposal(metric, {pod}).has_value();
  };
  EXPECT_FALSE(counts(kHalfCpu, false, 60s, 40s));
  EXPECT_FALSE(counts(kHalfCpu, true, 60s, 46s)) << "the sample began before it was ready";
  EXPECT_TRUE(counts(kHalfCpu, true, 60s, 45s));
  EXPECT_TRUE(counts(kHalfCpu, true, 300s, 299s));
  EXPECT_FALSE(counts(kHalfCpu, false, 1h, 29s)) << "never ready";
  EXPECT_TRUE(counts(kHalfCpu, false, 1h, 30s)) << "it has failed its probe";
  EXPECT_TRUE(counts({kPods, 1}, false, 60s, 40s));
}

TEST(HpaController, TakesTheLargestProposalButNeverFallsWhileAMetricFails) {
  const auto sync = [](const std::vector<PodGroup>& pods, std::optional<double> external) {
    return HpaController({1, 100, {kHalfCpu, kCount}}, {.downscale_stabilisation = 0s}).Sync(ViewOf(pods, external));
  };
  EXPECT_EQ(sync({Ready(4, 100)}, 2), 2);
  EXPECT_EQ(sync({Ready(4, 750)}, 2), 6);
  EXPECT_EQ(sync({Ready(4, 1000)}, {}), 8);
  EXPECT_EQ(sync({Ready(4, 100)}, {}), 4);
  EXPECT_EQ(sync({Missing(4)}, 7), 7);
  EXPECT_EQ(sync({Missing(4)}, 2), 4);
  EXPECT_EQ(sync({Missing(4)}, {}), 4);
}

TEST(HpaController, KeepsToItsBounds) {
  EXPECT_THAT(Follow({}, 120, {5}), ElementsAre(100));
  EXPECT_THAT(Follow({}, 80, {500}), ElementsAre(100));
  EXPECT_THAT(Follow({}, 1, {20}, 3), ElementsAre(3));
  EXPECT_THAT(Follow({}, 0, {5}), ElementsAre(0));
  EXPECT_THAT(Follow({}, 1, {0, 0, 0, 0, 3}, 0), ElementsAre(1, 1, 1, 0, 3));
}

TEST(HpaController, EvenAnEmptyBehaviorChangesTheRate) {
  EXPECT_THAT(Follow({}, 1, {20, 20, 20, 20}), ElementsAre(4, 8, 16, 20));
  EXPECT_THAT(Follow(HpaBehavior{}, 1, {20, 20, 20}), ElementsAre(5, 10, 20));
}

TEST(HpaController, WindowsHoldTheCountFromTheFirstSync) {
  EXPECT_THAT(Follow({}, 10, {2, 6, 2, 2, 2}), ElementsAre(10, 10, 10, 6, 2));
  HpaBehavior behavior;
  behavior.up.window = 30s;
  behavior.down.window = 45s;
  EXPECT_THAT(Follow(behavior, 10, {20, 15, 20, 20, 5, 5, 5}), ElementsAre(10, 10, 15, 20, 20, 20, 5));
}

TEST(HpaController, PoliciesLimitTheChangeInTheirPeriods) {
  const auto follow = [](HpaRules::Select select, int from, double to) {
    const HpaRules rules{.limits = {{false, 4, 30s}, {true, 10, 30s}}, .select = select};
    return Follow(HpaBehavior{rules, rules}, from, {to, to, to});
  };
  EXPECT_THAT(follow(kMax, 80, 10), ElementsAre(72, 72, 64));
  EXPECT_THAT(follow(kMin, 80, 10), ElementsAre(76, 76, 72));
  EXPECT_THAT(follow(kMax, 11, 80), ElementsAre(15, 15, 19));
  EXPECT_THAT(follow(kMin, 11, 80), ElementsAre(13, 13, 15));
  EXPECT_THAT(follow(kDisabled, 80, 10), ElementsAre(80, 80, 80));
}

TEST(HpaController, APeriodStartsFromTheChangesThatAreStillRemembered) {
  const HpaBehavior behavior{.down = {.limits = {{false, 1, 10min}}}};
  EXPECT_THAT(Follow(behavior, 10, {14, 1}), ElementsAre(14, 9));
  EXPECT_THAT(Follow(behavior, 10, {14, 20, 1}), ElementsAre(14, 20, 13)) << "the second rise overwrites the first";
}

// php-apache requests 200m and may use 500m.
TEST(HpaController, SettlesAndReturnsAsInTheWalkThrough) {
  HpaController controller({1, 10, {kHalfCpu}});
  Timestamp now = kNow;
  int replicas = 1;
  const auto run = [&](int millicores, Duration span) {
    for (const Timestamp end = now + span; now < end; now += kTick) {
      const PodGroup pods[] = {Ready(replicas, std::min(500, millicores / replicas))};
      replicas = controller.Sync({.now = now, .replicas = replicas, .pods = pods, .cpu_request = 200});
    }
    return replicas;
  };
  EXPECT_EQ(run(760, 5min), 8);
  EXPECT_EQ(run(0, 5min - kTick), 8);
  EXPECT_EQ(run(0, kTick), 1);
}

TEST(SimulatedDeployment, PodsServeOnceStartedAndTheNewestGoFirst) {
  SimulatedDeployment pods({.capacity = 10, .startup = 45s}, kNow, 2, 0);
  pods.Scale(4);
  EXPECT_EQ(pods.Serve(35).late, 15);
  pods.Scale(7);
  EXPECT_EQ(pods.Serve(35).late, 15);
  pods.Scale(3);
  EXPECT_EQ(pods.Serve(35).late, 15);
  EXPECT_EQ(pods.Serve(35).late, 5);
  EXPECT_EQ(pods.ready(), 3);
  pods.Scale(1);
  EXPECT_EQ(pods.ready(), 1);
  EXPECT_EQ(pods.replicas(), 1);
}

TEST(SimulatedDeployment, TheHpaSeesTheLoadLate) {
  SimulatedDeployment pods({.capacity = 10, .metrics_delay = 45s}, kNow, 4, 20);
  for (const int want : {4, 4, 6}) {
    pods.Serve(30);
    EXPECT_EQ(ProposeFor(kHalfCpu, pods.View(), {}, {}), want);
    EXPECT_EQ(ProposeFor({kPods, 5}, pods.View(), {}, {}), want);
  }
}

TEST(SimulatedDeployment, StartingPodsAreNotAskedForTwice) {
  SimulatedDeployment pods({.capacity = 10, .startup = 1min, .metrics_delay = 30s}, kNow, 4, 40);
  HpaController controller({1, 100, {kHalfCpu}}, {.downscale_stabilisation = 0s});
  for (int tick = 0; tick < 10; ++tick) {
    pods.Scale(controller.Sync(pods.View()));
    EXPECT_EQ(pods.replicas(), 8) << tick;
    EXPECT_EQ(pods.Serve(40).utilisation, tick < 4 ? 1 : 0.5) << tick;
  }
}

TEST(SimulatedDeployment, ABacklogKeepsPodsBusyButRequestsGiveUp) {
  SimulatedDeployment strict({.capacity = 10, .overload_is_all_late = true}, kNow, 2, 0);
  EXPECT_EQ(strict.Serve(20).late, 0);
  EXPECT_EQ(strict.Serve(21).late, 21);
  SimulatedDeployment pods({.capacity = 10}, kNow, 2, 0);
  EXPECT_TRUE(pods.Serve(1000).under_provisioned);
  for (const double wait : {26.25, 18.75, 11.25, 3.75, 0.0}) {  // 30 s of work, and half of each tick to spare.
    const Served served = pods.Serve(10);
    EXPECT_EQ(served.backlog_wait, wait);
    EXPECT_EQ(served.utilisation, wait > 0 ? 1 : 0.5);
    EXPECT_EQ(served.late, 0);
  }
}

TEST(SimulatedDeployment, UnderAGoalAllOfASlowTickIsLate) {
  SimulatedDeployment pods({.capacity = 5, .slo = Slo{.service = {.time = 0.2}, .latency = 1}}, kNow, 1, 0);
  const auto serve = [&](double load) {
    const Served served = pods.Serve(load);
    return std::pair(served.late, served.under_provisioned);
  };
  EXPECT_EQ(serve(3.5), std::pair(0.0, false));
  EXPECT_EQ(serve(4.5), std::pair(4.5, true)) << "within the capacity, but the mean response time is 2 s";
  EXPECT_EQ(serve(6), std::pair(6.0, true));
  EXPECT_EQ(serve(1), std::pair(1.0, false)) << "the pod is enough, but there is a backlog";
  EXPECT_EQ(serve(1), std::pair(0.0, false));
  pods.Scale(0);
  EXPECT_EQ(serve(0), std::pair(0.0, false));
  EXPECT_EQ(serve(1), std::pair(1.0, true));
}

}  // namespace
}  // namespace foresail
