#include <fmt/format.h>
#include <gmock/gmock.h>

#include "exporter/status/filter.h"
#include "exporter/status/page.h"
#include "tests/exporter/text_of.h"

namespace foresail {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Status : public testing::Test {
 protected:
  Status() {
    config->engine.policy.emplace().goal = Goal{.limit = 0.3};
    config->scale.emplace();
    rule->config = config;
  }

  SeriesStatus& Add(Labels labels) {
    return rule->series.emplace_back(SeriesStatus{.labels = std::move(labels),
                                                  .state = State::kReady,
                                                  .load = 42,
                                                  .workload = Workload{.min = 2, .max = 10},
                                                  .decision = Decision{.proposal = {.unbounded = 5}},
                                                  .desired = 5});
  }

  WebResponse Get(std::string_view query) const { return StatusPage({.rules = {rule}}, {"GET", "/", query}); }

  std::shared_ptr<RuleConfig> config = std::make_shared<RuleConfig>(RuleConfig{.name = "Requests"});
  std::shared_ptr<RuleSnapshot> rule = std::make_shared<RuleSnapshot>();
};

TEST_F(Status, MarksEachTroubleAndNothingElse) {
  using Series = SeriesStatus&;
  const auto marks_if = [&](const auto& change) {
    SeriesStatus& series = Add({});
    change(series);
    return fmt::format("{}", fmt::join(Row(*rule, &series).marks, ", "));
  };
  EXPECT_EQ(marks_if([](Series) {}), "ready");
  EXPECT_EQ(marks_if([](Series one) { one.decision->burst = true; }), "ready, burst");
  EXPECT_EQ(marks_if([](Series one) { one.desired.reset(); }), "no count");
  EXPECT_EQ(marks_if([](Series one) { one = {.state = State::kStale}; }), "no count, stale");
  EXPECT_EQ(marks_if([](Series one) { one = {.awaits_history = true}; }), "warming");
  EXPECT_EQ(marks_if([](Series one) { one.desired = 10; }), "at max");
  EXPECT_EQ(marks_if([](Series one) { one.workload = {.min = 5, .max = 5}; }), "ready");
  EXPECT_EQ(marks_if([](Series one) { one.workload = {.min = 4, .max = 4}; }), "at max");
  EXPECT_EQ(marks_if([](Series one) { one.workload->healthy = false; }), "unhealthy");
  EXPECT_EQ(marks_if([](Series one) { one.workload->readings.signal = 0.2; }), "ready");
  EXPECT_EQ(marks_if([](Series one) { one.workload->readings.signal = 0.4; }), "goal broken");
  EXPECT_EQ(marks_if([](Series one) { one.decision->cause = Cause::kIncident; }), "incident");
  EXPECT_EQ(marks_if([](Series one) { one.belief = {.stalled = true, .unseen = 3}; }), "in doubt");
  EXPECT_EQ(marks_if([](Series one) { one.decision->tuning = {.shortfall = Shortfall{}}; }), "out of reach");
  EXPECT_EQ(marks_if([](Series one) { one.unmatched = {"ready has no match"}; }), "reading missing");
}

TEST_F(Status, FiltersAsPeopleType) {
  const Row row(*rule, &Add({{"deployment", "checkout"}, {"namespace", "shop"}, {"team", R"(the "A" team)"}}));
  for (const char* text :
       {"", " ", "Checkout", "check ", "checkout shop", "shop/checkout", "ready", "requests", "rule=requests",
        R"(deployment="checkout")", "deployment = 'Checkout'", R"(deployment="checkout)", R"(team="the \"A\" team")",
        R"(foresail_load{deployment="checkout", namespace="shop"})", R"(deployment=~"check.*")", "namespace!=data"}) {
    EXPECT_TRUE(Filter(text).Matches(row)) << text;
  }
  for (const char* text : {"cart", "shop cart", "burst", "trouble", R"(deployment="check")", "namespace=checkout",
                           "namespace!=shop", R"(deployment=~"(")"})
    EXPECT_FALSE(Filter(text).Matches(row)) << text;
}

TEST_F(Status, ASeriesWithNoLabelsGoesByItsRulesWorkload) {
  config->scale->names.workload = "data/consumer";
  const Row row(*rule, &Add({}));
  EXPECT_EQ(row.Name(), "data/consumer");
  EXPECT_TRUE(Filter(R"(deployment="consumer" namespace="data")").Matches(row));
}

TEST_F(Status, PagesAndKeepsTextAsText) {
  for (int i = 100; i < 250; ++i) Add({{"app", "<b>{{title}}" + std::to_string(i)}});
  EXPECT_THAT(TextOf(Get("q=%22%3E%3Cb%3E").body), Not(HasSubstr("<b>")));
  EXPECT_THAT(TextOf(Get("").body),
              AllOf(HasSubstr("&lt;b&gt;{{title}}199"), Not(HasSubstr("}}200")), Not(HasSubstr("<b>"))));
  EXPECT_THAT(TextOf(Get("page=99").body), AllOf(HasSubstr("}}200"), HasSubstr("Page 2 of 2")));
}

TEST_F(Status, ARuleWithAProblemIsARowAboveItsSeries) {
  Add({{"app", "a"}}).desired = 10;
  rule->problem = "the server is down";
  const std::string page = TextOf(Get("").body);
  EXPECT_LT(page.find("the server is down"), page.find("It is at its max"));
  EXPECT_THAT(Row(*rule, nullptr).marks, ElementsAre("rule failing"));
  EXPECT_THAT(TextOf(Get("rule=Requests").body), HasSubstr("the server is down"));
}

TEST_F(Status, AWorkloadThatIsGoneSaysSoAboveTheRest) {
  Add({{"app", "a"}});
  EXPECT_EQ(Get("rule=Requests&series=%7Bapp%3D%22a%22%7D").status, 200);
  const WebResponse gone = Get("rule=Requests&series=%3Cb%3E");
  EXPECT_EQ(gone.status, 404);
  EXPECT_THAT(TextOf(gone.body), AllOf(HasSubstr("There is no workload Requests &lt;b&gt;"), HasSubstr("1 in all")));
}

}  // namespace
}  // namespace foresail
