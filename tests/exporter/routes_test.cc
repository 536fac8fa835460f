#include "exporter/routes.h"

#include <gmock/gmock.h>

#include <sstream>

#include "series/error.h"
#include "tests/exporter/text_of.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Serving : public testing::Test {
 protected:
  Serving() { rule.config = config; }

  SeriesStatus& AddSeries(Labels labels) {
    return rule.series.emplace_back(
        SeriesStatus{.labels = std::move(labels), .evaluated = Timestamp{60s}, .load = 42.5});
  }

  WebResponse Get(std::string_view path, std::string_view query = "") { return routes.Handle({"GET", path, query}); }

  std::vector<std::string> Samples(const std::string& prefix) {
    std::vector<std::string> samples;
    std::istringstream page(TextOf(Get("/metrics").body));
    for (std::string line; std::getline(page, line);) {
      if (line.starts_with(prefix)) samples.push_back(line);
    }
    return samples;
  }

  std::shared_ptr<RuleConfig> config =
      std::make_shared<RuleConfig>(RuleConfig{.name = "web", .record = "a:b", .ahead = {1min, 9min}});
  RuleSnapshot rule;
  std::function<Snapshot()> snapshot = [this] { return Snapshot{.rules = {std::make_shared<RuleSnapshot>(rule)}}; };
  Routes routes{snapshot, nullptr};
};

TEST_F(Serving, ExportsWhatIsKnownAndNothingElse) {
  SeriesStatus& series = AddSeries({{"app", "a"}});
  EXPECT_THAT(Samples("foresail_load"), ElementsAre(R"(foresail_load{app="a",rule="web"} 42.5)"));
  for (const char* unknown : {"foresail_pre", "foresail_desired", "foresail_reactive", "foresail_burst", "a:b"}) {
    EXPECT_THAT(Samples(unknown), IsEmpty());
  }

  series.forecast = Forecast{0, 1min, {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}};
  config->engine.policy.emplace();
  series.workload = Workload{};
  series.decision = Decision{.proposal = {.reactive = 3, .predictive = 4}, .burst = true};
  series.desired = 5;
  EXPECT_THAT(Samples("foresail_pre"),
              ElementsAre(R"(foresail_predicted_load{ahead="1m",app="a",bound="p50",rule="web"} 4)",
                          R"(foresail_predicted_load{ahead="1m",app="a",bound="p90",rule="web"} 5)",
                          R"(foresail_predicted_load{ahead="1m",app="a",bound="p99",rule="web"} 6)",
                          R"(foresail_predictive_replicas{app="a",rule="web"} 4)"));
  EXPECT_THAT(Samples("a:b"), ElementsAre(R"(a:b{app="a",rule="web"} 7)"));
  EXPECT_THAT(Samples("foresail_burst"), ElementsAre(R"(foresail_burst{app="a",rule="web"} 1)"));
  EXPECT_THAT(Samples("foresail_desired"), ElementsAre(R"(foresail_desired_replicas{app="a",rule="web"} 5)"));
  EXPECT_THAT(TextOf(Get("/api/v1/forecasts").body), HasSubstr(R"({"timestamp":120,"p50":4,"p90":5,"p99":6})"));
  EXPECT_EQ(TextOf(Get("/api/v1/forecasts", "rule=other").body), R"({"rules":[]})");
}

TEST_F(Serving, And31_AnyLabelsGiveDistinctSeries) {
  AddSeries({{"rule", "x"}});
  AddSeries({{"exported_rule", "x"}});
  AddSeries({{"bound", "p50"}, {"job", "j"}});
  AddSeries({{"a.b", "1"}});
  AddSeries({{"a_b", "1"}});
  AddSeries({});
  EXPECT_THAT(Samples("foresail_load"),
              ElementsAre(R"(foresail_load{exported_exported_rule="x",rule="web"} 42.5)",
                          R"(foresail_load{exported_rule="x",rule="web"} 42.5)",
                          R"(foresail_load{exported_bound="p50",exported_job="j",rule="web"} 42.5)",
                          R"(foresail_load{exported_a_b="1",rule="web"} 42.5)",
                          R"(foresail_load{a_b="1",rule="web"} 42.5)", R"(foresail_load{rule="web"} 42.5)"));
}

TEST_F(Serving, IsReadyOnceEveryRuleHasSettledAndStaysSo) {
  EXPECT_EQ(Get("/-/healthy").status, 200);
  EXPECT_EQ(Get("/-/ready").status, 503);
  for (const bool settled : {true, false}) {
    rule.settled = settled;
    EXPECT_EQ(Get("/-/ready").status, 200);
  }
}

TEST_F(Serving, ReloadsOnlyByPostAndIfAllowed) {
  EXPECT_EQ(routes.Handle({"POST", "/-/reload"}).status, 403);
  Routes allowed(snapshot, [] { throw InputError("a.yml:3: no"); });
  EXPECT_EQ(allowed.Handle({"GET", "/-/reload"}).status, 405);
  EXPECT_THAT(TextOf(allowed.Handle({"POST", "/-/reload"}).body), HasSubstr("a.yml:3: no"));
  EXPECT_EQ(Get("/nothing").status, 404);
}

}  // namespace
}  // namespace foresail
