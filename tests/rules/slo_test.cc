#include <gmock/gmock.h>

#include "scaling/queueing/queue.h"
#include "tests/rules/rig.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;
using testing::Each;
using testing::HasSubstr;

class Goal : public testing::Test, protected Rig {
 protected:
  void SetUp() override { SetLoad(Constant(50)); }

  void StartWith(std::string_view slo, std::string_view scale = "max: 40") {
    StartAndCatchUp(fmt::format("model: naive, scale: {{slo: {{{}}}, {}}}", slo, scale));
  }

  void Set(const std::string& expr, double value) { source->series[expr][{}] = Constant(value); }
};

TEST_F(Goal, IsMetWithTheFewestPods) {
  StartWith("latency: 250ms, service_time: 200ms");
  EXPECT_THAT(Play(10min), Each(12));
  EXPECT_EQ(Series().explanation, "12 replicas, because the load is 50 and the goal is a mean latency of 250ms.");
  EXPECT_EQ(Series().twin->response_time, Queue(50, {0.2}, 12).Steady().response_time);
}

TEST_F(Goal, TakesTheReadyReplicasFromEitherKey) {
  Set("serving", 14);
  StartWith("latency: 250ms, service_time: 200ms", "ready: serving");
  EXPECT_EQ(Series().twin->replicas, 14);
  StartWith("latency: 250ms, service_time: 200ms, ready: serving", "ready: other");
  EXPECT_EQ(Series().twin->replicas, 14);
}

TEST_F(Goal, OutOfReachAsksForMax) {
  Set("seconds", 0.3);
  StartWith("latency: 250ms, service_time: seconds");
  EXPECT_EQ(Series().desired, 40);
  EXPECT_TRUE(Series().decision->proposal.out_of_reach);
  EXPECT_THAT(Series().explanation, HasSubstr("a service time of 300ms gives a mean latency of 300ms"));

  StartWith("latency: 250ms, service_time: 200ms", "max: 11");
  EXPECT_EQ(Series().explanation, "11 replicas, because that is the maximum; the goal is out of reach with so few.");
  StartWith("latency: 250ms, service_time: 200ms", "max: 12");
  EXPECT_FALSE(Series().decision->proposal.out_of_reach);
}

TEST_F(Goal, WithoutAServiceTimeHasNoRecommendation) {
  Set("seconds", 0);
  StartWith("latency: 1s, service_time: seconds");
  EXPECT_EQ(Series().desired, std::nullopt);
  EXPECT_THAT(Series().explanation, HasSubstr("service_time is 0"));
}

TEST_F(Goal, KeepsItsTwinInStepAndDoesWithoutAReadingThatIsMissing) {
  Set("pods", 11);
  Set("seen", 0.4);
  StartWith("latency: 1s, service_time: 200ms, ready: pods, observed_latency: seen, queue_length: waiting");
  EXPECT_EQ(Series().twin->replicas, 11);
  EXPECT_NEAR(*Series().twin->latency_error, Queue(50, {0.2}, 11).Latency({}) / 0.4 - 1, 1e-12);

  Set("pods", 8);
  EXPECT_EQ(Play(15s).back(), 11);
  EXPECT_EQ(Series().twin->throughput, 40);
  EXPECT_EQ(Series().twin->response_time, std::nullopt);

  Set("waiting", 1250);  // 1,200 more than the goal allows: 20 a second clears them in a minute.
  EXPECT_EQ(Play(15s).back(), 15);
  EXPECT_EQ(Series().twin->response_time, 1258.0 / 40);
}

TEST_F(Goal, TakesNoMissingQueueForAnEmptyOne) {
  Set("waiting", 1250);
  StartWith("latency: 1s, service_time: 200ms, queue_length: waiting", "hold: 0s");
  source->series.erase("waiting");
  EXPECT_THAT(Play(2min), Each(15));
  EXPECT_EQ(Play(15s).back(), 11);
}

TEST_F(Goal, EstimatesTheServiceTimeWithoutFeedingBack) {
  const auto load = [](Timestamp t) { return t.time_since_epoch() % 24h < 6h ? 5.0 : 54.0; };
  SetLoad(load);
  source->series["seen"][{}] = [&](Timestamp t) { return Queue(load(t), {0.2}, 11).Latency({}); };
  now += 9h;
  StartWith("latency: 500ms, service_time: {estimate_from: seen}");
  EXPECT_NEAR(Series().workload->slo->service.time, 0.2, 1e-6);  // The live latency is over a second.
  EXPECT_EQ(Series().desired, 12);

  source->fails = [](const Query& query) { return query.expr == "seen"; };
  EXPECT_THAT(Play(2h), Each(12));
}

TEST_F(Goal, LeavesAnOutageOutOfTheServiceTime) {
  const auto load = [](Timestamp t) { return 250 + 50 * std::sin(UnixSeconds(t) / 7200); };
  SetLoad(load);
  Set("pods", 10);
  source->series["seen"][{}] = [&, outage = now - 6h](Timestamp t) {
    return 1 / (50 - load(t) / 10) + (t > outage && t < outage + 4h ? 2 : 0);
  };
  StartWith("latency: 500ms, service_time: {estimate_from: seen}, ready: pods");
  EXPECT_NEAR(Series().workload->slo->service.time, 0.02, 0.001);
}

TEST_F(Goal, UnderTheTwinPolicyIsSizedForHoltsProjection) {
  SetLoad([start = now](Timestamp t) { return 50 + std::max(0.0, Seconds(t - start)); });
  StartWith("latency: 1s, service_time: 200ms", "policy: twin");
  Play(5min);
  EXPECT_NEAR(*Series().decision->proposal.planned_load, 365, 1);
  EXPECT_EQ(Series().decision->proposal.reactive, 71);
  EXPECT_EQ(Series().desired, 74);
}

// The slow rule cannot meet the goal alone, but most requests go to the quick one.
TEST_F(Goal, IsSharedAcrossAGroupsRules) {
  Set("quick", 400);
  const Config config = LoadConfig(folder.Write("shared.yml", R"(
prometheus: {url: 'http://127.0.0.1:1'}
groups:
  - name: shop
    slo: {latency: 150ms}
    rules:
      - {name: slow, expr: load, model: naive, scale: {max: 40, slo: {service_time: 200ms}}}
      - {name: quick, expr: quick, model: naive, scale: {max: 40, slo: {service_time: 50ms}}})"));
  const auto start = [&](int i) {
    return std::make_unique<LiveRule>(
        config.rules[i], source, [&] { return now; }, nullptr, goals);
  };
  rule = start(0);
  rule->Evaluate();
  CatchUp();
  EXPECT_LE(Series().desired, 12) << "before the other rule's load is known";
  const auto quick = start(1);
  const auto play = [&](Duration length) {
    for (const Timestamp end = now + length; now < end; Play(15s)) {
      quick->Evaluate();
      while (quick->CatchUp()) {
      }
    }
  };
  play(15min);
  EXPECT_EQ(Series().desired, 11);
  EXPECT_EQ(quick->snapshot()->series[0].desired, 21);

  source->series["quick"].clear();
  ChangeLoad(30);
  play(1h);
  EXPECT_EQ(Series().desired, 11);
}

TEST_F(Goal, SharedWithinARuleIsNotSplitAgainWhenASeriesFallsSilent) {
  const Labels slow{{"app", "a"}};
  const Labels quick{{"app", "b"}};
  for (const Labels& silent : {slow, quick}) {
    source->series = {{"load", {{slow, Constant(50)}, {quick, Constant(400)}}},
                      {"seconds", {{slow, Constant(0.2)}, {quick, Constant(0.05)}}}};
    const auto file = folder.Write("shared.yml", R"(
prometheus: {url: 'http://127.0.0.1:1'}
groups:
  - {name: shop, slo: {latency: 80ms}, rules: [{name: all, expr: load, model: naive, scale: {hold: 0s, slo: {service_time: seconds}}}]})");
    rule = std::make_unique<LiveRule>(
        LoadConfig(file).rules[0], source, [&] { return now; }, nullptr, goals);
    Play(5min);
    const std::size_t other = silent == slow ? 1 : 0;
    const std::optional<int> before = Series(other).desired;
    source->series["load"].erase(silent);
    Play(30min);
    EXPECT_TRUE(before && Series(other).desired == before);
  }
}

TEST_F(Goal, OutOfReachWithNoMaxAsksOnlyForThePodsThatHelp) {
  StartWith("latency: 100ms, service_time: 200ms", "bound: p50");
  EXPECT_EQ(Series().desired, 14);
  EXPECT_TRUE(Series().decision->proposal.out_of_reach);
}

}  // namespace
}  // namespace foresail
