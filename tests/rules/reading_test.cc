#include <gmock/gmock.h>

#include "tests/rules/rig.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

struct Reading : testing::Test, Rig {};

TEST_F(Reading, And3_HistoryIsReadOnceInSlicesThatMeetExactly) {
  SetLoad(Constant(5));
  StartAndCatchUp("step: 15s, horizon: 1m, history: 28d");
  EXPECT_EQ(Series().history_held, 28 * 24h);
  std::vector<TimeGrid> slices;
  for (const Query& query : source->queries) {
    if (query.grid.count > 1) slices.push_back(query.grid);
  }
  ASSERT_GT(slices.size(), 28);
  for (std::size_t i = 1; i < slices.size(); ++i) {
    EXPECT_EQ(slices[i].start, slices[i - 1].At(slices[i - 1].count));
    EXPECT_LE(slices[i].Last(), now);
  }

  source->queries.clear();
  const Timestamp loaded = now;
  Play(5min);
  for (const Query& query : source->queries) {
    EXPECT_GE(query.grid.start, loaded - 1min);
    EXPECT_LE(query.grid.Last() - query.grid.start, 75s);
  }
}

TEST_F(Reading, ASliceThatIsTooLongForTheServerIsHalved) {
  SetLoad(Constant(5));
  source->fails = [](const Query& query) { return query.grid.count > 3000; };
  StartAndCatchUp("history: 2d");
  Play(15s);
  EXPECT_THAT(rule->snapshot()->problem, HasSubstr("the history cannot be read: the server is down"));
  Play(1min);
  EXPECT_EQ(Series().history_held, 48h);
  EXPECT_EQ(rule->snapshot()->problem, "");
}

TEST_F(Reading, AnInstantThatTheServerRejectsIsAGap) {
  SetLoad(Constant(5));
  const std::array bad{now - 10h, now + 5min};
  source->rejects = [&](const Query& query) {
    return query.expr == "broken" || std::any_of(bad.begin(), bad.end(), [&](Timestamp t) {
             return query.grid.start <= t && t <= query.grid.Last();
           });
  };
  StartAndCatchUp("history: 2d, inputs: {a: broken}");
  EXPECT_EQ(Series().history_held, 48h - 1min);
  EXPECT_LT(source->queries.size(), 100);
  Play(30min);
  EXPECT_EQ(Series().state, State::kReady);
}

TEST_F(Reading, ATypoInMatchOnCrossesNothing) {
  source->series["load"][{{"deployment", "web"}}] = Constant(400);
  source->series["size"][{{"deployment", "api"}}] = Constant(200);
  StartAndCatchUp("history: 1d, scale: {target: size, match_on: [deploymnt]}");
  EXPECT_FALSE(Series().desired);
  EXPECT_THAT(Series().explanation, HasSubstr("target cannot be matched on deploymnt"));
}

TEST_F(Reading, AFlatForecastSaysWhy) {
  SetLoad(Constant(5));
  StartAndCatchUp("history: 1d");
  EXPECT_THAT(Series().reason, HasSubstr("flat because the load has been constant"));
  SetLoad(NoisyOfficeHours);
  StartAndCatchUp("history: 1d, model: naive");
  EXPECT_THAT(Series().reason, HasSubstr("flat because no model has found a pattern"));
}

TEST_F(Reading, NoMatchIsAStatus) {
  StartAndCatchUp("history: 1d");
  EXPECT_EQ(rule->snapshot()->state_without_series, State::kWarming);
  EXPECT_THAT(rule->snapshot()->problem, HasSubstr("matches no series"));
  EXPECT_TRUE(rule->snapshot()->settled);
}

TEST_F(Reading, SettingsAreJoinedWithoutCrossing) {
  const auto workload = [](const char* space, const char* name) {
    return Labels{{"namespace", space}, {"deployment", name}};
  };
  const auto scraped = [&](const char* space, const char* name, const char* instance) {
    Labels labels = workload(space, name);
    labels.Set("instance", instance);
    return labels;
  };
  source->series["load"] = {{workload("a", "web"), Constant(100)},
                            {workload("b", "web"), Constant(300)},
                            {workload("c", "x"), Constant(1)},
                            {workload("d", "y"), Constant(1)}};
  source->series["replicas"] = {{scraped("a", "web", "1"), Constant(3)},
                                {scraped("b", "web", "1"), Constant(7)},
                                {scraped("d", "y", "1"), Constant(1)},
                                {scraped("d", "y", "2"), Constant(1)}};
  source->series["size"][{}] = Constant(10);
  for (const char* match_on : {"", ", match_on: [namespace, deployment]"}) {
    StartAndCatchUp(fmt::format("history: 1d, scale: {{target: size, current: replicas{}}}", match_on));
    EXPECT_EQ(Series(0).workload->current, 3);
    EXPECT_EQ(Series(0).desired, 10);
    EXPECT_EQ(Series(1).workload->current, 7);
    EXPECT_EQ(Series(1).desired, 30);
    EXPECT_FALSE(Series(2).desired);
    EXPECT_THAT(Series(2).explanation, HasSubstr(R"(current has no series for {deployment="x", namespace="c"})"));
    EXPECT_EQ(Series(2).state, State::kReady);
    EXPECT_FALSE(Series(3).desired);
    EXPECT_THAT(Series(3).explanation, HasSubstr("current has 2 series"));
  }
}

TEST_F(Reading, ASpikeBetweenStepsIsInTheStepAndInRR) {
  SetLoad([spike = now + 10s](Timestamp t) { return t >= spike && t < spike + 30s ? 500 : 100; });
  StartAndCatchUp("history: 1d, scale: {target: 10}");
  const StepIndex step = StepAt(now, 1min);
  Play(15s);
  EXPECT_EQ(Series().decision->proposal.reactive, 50);
  Play(1min);
  EXPECT_EQ(Series().trail.load.at(step - StepAt(Series().trail.start, 1min)), 300);
}

TEST_F(Reading, ASeriesThatIsGoneIsHiddenAfterAnHourAndForgottenAfterThreeDays) {
  const auto until = [](Timestamp end) { return [end](Timestamp t) { return t < end ? 1.0 : kGap; }; };
  source->series["load"] = {{{{"pod", "a"}}, Constant(1)},
                            {{{"pod", "b"}}, until(now - 30min)},
                            {{{"pod", "c"}}, until(now - 2h)},
                            {{{"pod", "d"}}, until(now - 4 * 24h)}};
  StartAndCatchUp("history: 5d");
  ASSERT_EQ(rule->snapshot()->series.size(), 2);
  EXPECT_EQ(Series(1).state, State::kStale);
  source->series["load"][{{"pod", "c"}}] = source->series["load"][{{"pod", "d"}}] = Constant(1);
  Play(1min);
  EXPECT_EQ(Series(2).state, State::kReady);
  EXPECT_EQ(Series(3).state, State::kWarming);
}

}  // namespace
}  // namespace foresail
