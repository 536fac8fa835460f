#include <gmock/gmock.h>

#include "tests/rules/rig.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;
using testing::Each;

struct Failing : testing::Test, Rig {
  void ExpectHoldThenWithdrawal() {
    const Timestamp last_good = now;
    EXPECT_THAT(Play(2min), Each(40));
    EXPECT_EQ(Series().state, State::kStale);
    EXPECT_FALSE(Series().load || Series().forecast || Series().decision);
    EXPECT_EQ(Series().evaluated, last_good);
    EXPECT_THAT(Play(10min), Each(-1));
  }
};

TEST_F(Failing, AnEmptyAnswerIsHeldAndThenWithdrawn) {
  SetLoad(Constant(400));
  StartAndCatchUp("history: 1d, scale: {target: 10}");
  ChangeLoad(kGap);
  ExpectHoldThenWithdrawal();
}

TEST_F(Failing, SoIsNoAnswer) {
  SetLoad(Constant(400));
  StartAndCatchUp("history: 1d, scale: {target: 10}");
  source->fails = [](const Query&) { return true; };
  ExpectHoldThenWithdrawal();
  EXPECT_EQ(rule->snapshot()->problem, "the server is down");
  EXPECT_EQ(rule->snapshot()->counters.failed_evaluations, 48);
  EXPECT_GE(rule->snapshot()->counters.source.failures[0], 48);
}

TEST_F(Failing, AClockThatIsSetBackGivesNoCountFromTheLoadOfThen) {
  SetLoad([rise = now - 1h](Timestamp t) { return t < rise ? 50 : 400; });
  StartAndCatchUp("history: 1d, scale: {target: 10, policy: reactive}");
  now -= 3h;
  rule->Evaluate();
  CatchUp();
  EXPECT_THAT(rule->snapshot()->series, testing::IsEmpty());
  EXPECT_THAT(rule->snapshot()->problem, testing::HasSubstr("the clock has been set back"));

  now += 1h;  // Nobody has corrected it, so it must have been wrong before.
  rule->Evaluate();
  CatchUp();
  EXPECT_EQ(Play(1min).back(), 5);
}

TEST_F(Failing, AClockThatWasYearsAheadLeavesNoMark) {
  SetLoad([end = now + 1h](Timestamp t) { return t < end ? 400 : kGap; });
  StartAndCatchUp("history: 1d, scale: {target: 10}");
  for (const Duration jump : {Duration{std::chrono::years(50)}, -Duration{std::chrono::years(50)}}) {
    now += jump;
    rule->Evaluate();
    CatchUp();
  }
  EXPECT_EQ(Play(30min).back(), 40);
  EXPECT_EQ(Series().state, State::kReady);
}

TEST_F(Failing, ValuesExpireWhenEvaluationHangs) {
  SetLoad(Constant(400));
  StartAndCatchUp("history: 1d, scale: {target: 10}");
  EXPECT_EQ(WithoutExpired(rule->snapshot(), now + 2min)->series[0].desired, 40);
  const SeriesStatus expired = WithoutExpired(rule->snapshot(), now + 121s)->series[0];
  EXPECT_EQ(expired.state, State::kStale);
  EXPECT_FALSE(expired.load || expired.forecast || expired.decision || expired.desired);
}

TEST_F(Failing, AfterAnOutageNothingScalesDownForARateWindow) {
  SetLoad(Constant(400));
  StartAndCatchUp("history: 1d, scale: {target: 10, rate_window: 5m}");
  ChangeLoad(kGap);
  Play(30min);
  ChangeLoad(250);
  EXPECT_THAT(Play(5min), Each(40));
  EXPECT_LT(Play(15min).back(), 40);
}

TEST_F(Failing, WithoutNewHistoryNothingScalesDown) {
  SetLoad(Constant(400));
  StartAndCatchUp("history: 1d, scale: {target: 10}");
  source->fails = [](const Query& query) { return query.grid.count > 1; };
  ChangeLoad(300);
  EXPECT_THAT(Play(1h), Each(40));
  EXPECT_EQ(Series().state, State::kStale);
}

TEST_F(Failing, ASettingThatCannotBeReadStandsForAWhileButNothingScalesDown) {
  SetLoad(Constant(400));
  SetCurrent(40);
  StartAndCatchUp("history: 1d, scale: {target: 10, current: replicas, policy: reactive, hold: 0s}");
  source->fails = [](const Query& query) { return query.expr == "replicas"; };
  ChangeLoad(300);
  EXPECT_THAT(Play(2min), Each(40));
  EXPECT_THAT(Play(2min), Each(-1));
}

TEST_F(Failing, WildValuesLeaveEveryCountFiniteAndWithinBounds) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const std::array wild{double{kGap}, kInfinity, -kInfinity, -5.0, 1e300,
                        1e18,         1e-320,    0.0,        70.0, std::bit_cast<double>(0x7ff0000000000002)};
  const auto pick = [&](int salt) {
    return [&wild, salt](Timestamp t) { return wild.at(std::hash<double>{}(UnixSeconds(t) + salt) % wild.size()); };
  };
  SetLoad(pick(0));
  source->series["noise"][{}] = pick(1);
  for (const char* target : {"10", "noise"}) {
    StartAndCatchUp(fmt::format("history: 1d, inputs: {{n: noise}}, scale: {{target: {}, min: 2, max: 50}}", target));
    int decisions = 0;
    for (int i = 0; i < 500; ++i) {
      Play(15s);
      const SeriesStatus series = Series();
      if (!series.decision) continue;
      ++decisions;
      const Proposal& proposal = series.decision->proposal;
      ASSERT_THAT((std::array{*series.desired, proposal.reactive, proposal.predictive.value_or(2)}),
                  Each(testing::AllOf(testing::Ge(2), testing::Le(50))));
      for (const Band& band : series.forecast->bands) {
        ASSERT_TRUE(band.p50 >= 0 && band.p50 <= band.p90 && band.p90 <= band.p99 && std::isfinite(band.p99));
      }
    }
    EXPECT_GT(decisions, 30);
  }
}

}  // namespace
}  // namespace foresail
