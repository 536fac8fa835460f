#include "rules/placement/live_placement.h"

#include <gmock/gmock.h>

#include "tests/rules/rig.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;
using testing::DoubleNear;
using testing::ElementsAre;

constexpr double kAbsent = -1;

constexpr std::string_view kRuleFile = R"(prometheus: {url: 'http://127.0.0.1:1'}
groups:
  - name: shop
    rules: [{name: requests, expr: load, model: seasonal}]
    placement:
      machines: [{name: a, cpu: cores, memory: 64}, {name: b, cpu: 64, memory: 64}]
      instances:
        - {name: small, service: web, machine: a, cpu: size, memory: 0, up: ready, match: {pod: small}}
        - {name: large, service: web, machine: b, cpu: size, memory: 0, up: ready, match: {pod: large}}
      classes: [{name: buy, load: {rule: requests, ahead: 10m}, chain: [{service: web, work: 0.01}]}]
)";

struct Placing : testing::Test, Rig {
  Placing() {
    SetLoad(Constant(10));
    source->series["cores"][{}] = Constant(64);
    Set("size", "small", 1);
    Set("size", "large", 4);
    Set("ready", "small", 1);
    Set("ready", "large", 1);
    const auto file = folder.Write("rules.yml", kRuleFile);
    config = LoadConfig(file);
    requests = std::make_shared<LiveRule>(
        config.rules[0], source, [this] { return now; }, nullptr, goals);
    Reload();
  }

  void Reload() {
    live = std::make_unique<LivePlacement>(
        config.placements[0], source, std::vector{requests}, [this] { return now; }, live ? live->snapshot() : nullptr);
  }

  void Set(const std::string& query, const std::string& pod, double value) const {
    source->series[query][{{"pod", pod}}] = Constant(value);
  }

  // Those of small and large.
  std::vector<double> WeightsNow() const {
    const Weights weights = WithoutExpired(live->snapshot(), now)->weights;
    const auto of = [&](const char* name) {
      return weights.contains({"buy", name}) ? weights.at({"buy", name}) : kAbsent;
    };
    return {of("small"), of("large")};
  }

  std::vector<double> WeightsAfter(Duration wait = 15s) {
    now += wait;
    requests->Evaluate();
    live->Evaluate();
    return WeightsNow();
  }

  Config config;
  std::shared_ptr<LiveRule> requests;
  std::unique_ptr<LivePlacement> live;
};

TEST_F(Placing, WaitsForItsRulesAndAsksEachQueryOnce) {
  EXPECT_FALSE(live->CanStart());
  requests->Evaluate();
  EXPECT_TRUE(live->CanStart());
  source->queries.clear();
  live->Evaluate();
  EXPECT_EQ(source->queries.size(), 3);
  EXPECT_THAT(WeightsNow(), ElementsAre(0, 1));
}

TEST_F(Placing, PlansForTheLoadToCome) {
  const Timestamp rise = now + 5min;
  SetLoad([rise](Timestamp time) { return (time - rise + 2400h) % 24h < 1h ? 350 : 10; });
  EXPECT_THAT(WeightsAfter(), ElementsAre(0, 1));
  while (requests->CatchUp()) {
  }
  EXPECT_GT(WeightsAfter()[0], 0.1);
  EXPECT_NEAR(live->snapshot()->appraisal->problem.classes[0].load, 350, 35);
}

TEST_F(Placing, KeepsItsPlanThroughSmallChangesAndAReload) {
  SetLoad(Constant(350));
  const std::vector<double> first = WeightsAfter();
  EXPECT_THAT(first, ElementsAre(DoubleNear(0.14, 0.02), DoubleNear(0.86, 0.02)));
  SetLoad(Constant(335));
  EXPECT_EQ(WeightsAfter(), first);
  Reload();
  EXPECT_EQ(WeightsNow(), first);
  EXPECT_EQ(WeightsAfter(), first);
  EXPECT_EQ(live->snapshot()->changes, 1);
  SetLoad(Constant(10));
  EXPECT_THAT(WeightsAfter(), ElementsAre(0, 1));
}

TEST_F(Placing, GivesNothingToAnInstanceThatIsDownAndAllToTheLastOneUp) {
  SetLoad(Constant(350));
  WeightsAfter();
  Set("ready", "large", 0);
  Set("size", "large", NAN);
  EXPECT_THAT(WeightsAfter(), ElementsAre(1, 0));
  EXPECT_EQ(live->snapshot()->appraisal->shortages.size(), 1);
  Set("ready", "small", 0);
  EXPECT_THAT(WeightsAfter(), ElementsAre(kAbsent, kAbsent));
  Set("ready", "small", 1);
  EXPECT_THAT(WeightsAfter(), ElementsAre(1, 0));
}

TEST_F(Placing, HasNoWeightForAnInstanceThatItKnowsTooLittleOf) {
  for (const double size : {std::nan(""), 0.0, -1.0, HUGE_VAL}) {
    Set("size", "large", size);
    EXPECT_THAT(WeightsAfter(), ElementsAre(1, kAbsent)) << size;
  }
  Set("size", "large", 4);
  source->series["cores"].clear();
  EXPECT_THAT(WeightsAfter(), ElementsAre(kAbsent, 1));
  EXPECT_EQ(live->snapshot()->appraisal->placed.imbalance, 0);
}

TEST_F(Placing, HoldsItsPlanThroughAnOutageAndThenWithdrawsIt) {
  WeightsAfter();
  source->fails = [](const Query&) { return true; };
  EXPECT_THAT(WeightsAfter(1min), ElementsAre(0, 1));
  EXPECT_THAT(WeightsAfter(1min), ElementsAre(0, 1));
  EXPECT_THAT(WeightsAfter(), ElementsAre(kAbsent, kAbsent));
  EXPECT_EQ(live->snapshot()->failures, 3);
  source->fails = nullptr;
  EXPECT_THAT(WeightsAfter(), ElementsAre(0, 1));
}

TEST_F(Placing, AnInstanceStaysDownUntilItIsReadToBeUp) {
  Set("ready", "large", 0);
  WeightsAfter();
  now += 5min;
  EXPECT_THAT(WeightsNow(), ElementsAre(kAbsent, 0));
  source->fails = [](const Query&) { return true; };
  EXPECT_THAT(WeightsAfter(1h), ElementsAre(kAbsent, 0));
  source->fails = nullptr;
  Set("ready", "large", NAN);
  EXPECT_THAT(WeightsAfter(), ElementsAre(1, 0));
  Set("ready", "large", 1);
  EXPECT_THAT(WeightsAfter(), ElementsAre(0, 1));
}

TEST_F(Placing, AFailedRuleIsNamedAsTheCauseOfAMissingLoad) {
  source->rejects = [](const Query& query) { return query.expr == "load"; };
  requests->Evaluate();
  EXPECT_THAT(TakeSurvey(*config.placements[0], *source, std::vector{requests}, now).problems,
              ElementsAre("load of class buy is unknown: rule requests: many-to-many matching"));
}

TEST_F(Placing, EvenWithoutALoadItLeavesAnInstanceThatGoesDown) {
  WeightsAfter();
  SetLoad(Constant(NAN));
  Set("ready", "large", 0);
  EXPECT_THAT(WeightsAfter(), ElementsAre(1, 0));
  EXPECT_THAT(WeightsAfter(5min), ElementsAre(kAbsent, 0));
}

TEST_F(Placing, ItsWeightsExpireIfNoEvaluationComes) {
  WeightsAfter();
  now += 121s;
  EXPECT_THAT(WeightsNow(), ElementsAre(kAbsent, kAbsent));
}

TEST_F(Placing, RunsOnOneShardWithTheRulesThatItReads) {
  int running = 0;
  for (int index = 0; index < 5; ++index) {
    const Shard shard{index, 5};
    running += shard.RunsGroup("shop") ? 1 : 0;
    EXPECT_EQ(shard.Runs(config.rules[0]), shard.RunsGroup("shop"));
    EXPECT_TRUE(shard.Owns(config.rules[0], {{"pod", "any"}}));
  }
  EXPECT_EQ(running, 1);
}

}  // namespace
}  // namespace foresail
