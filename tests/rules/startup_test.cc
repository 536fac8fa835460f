#include <gmock/gmock.h>

#include "remote_read/startup_meter.h"
#include "tests/rules/rig.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;

// Stands for kube-state-metrics.
class Meter : public testing::Test {
 protected:
  struct Pod {
    std::string owner;
    Duration age;
    Duration until_ready;
  };

  std::optional<Duration> Measure() {
    meter.Measure(now, {web}, [&](const std::string& expr) {
      std::vector<GridSeries> found;
      for (const Pod& pod : pods) {
        const Labels labels{{"namespace", "shop"},
                            {"owner_kind", "ReplicaSet"},
                            {"owner_name", pod.owner},
                            {"pod", fmt::format("{}-{}", pod.owner, found.size())}};
        const bool asks_ready = expr.find("ready_time") != std::string::npos;
        found.push_back({labels, {UnixSeconds(kMonday - pod.age + (asks_ready ? pod.until_ready : 0s))}});
      }
      asked = expr;
      return found;
    });
    return meter.Of(web);
  }

  const WorkloadName web{"shop", "web"};
  Timestamp now = kMonday;
  std::vector<Pod> pods;
  std::string asked;
  StartupMeter meter;
};

TEST_F(Meter, TakesAHighQuantileOfTheWorkloadsOwnPods) {
  EXPECT_EQ(Measure(), std::nullopt);
  meter = {};
  for (int i = 1; i <= 20; ++i) pods.push_back({"web-5d8f", i * 1h, i * 10s});
  pods.push_back({"web-api-5d8f", 1h, 20min});
  pods.push_back({"web-5d8f", 5h, 2h});
  EXPECT_EQ(Measure(), 180s);
}

TEST_F(Meter, IsNotMisledByAProbeThatFlaps) {
  pods = {{"web-5d8f", 5min, 40s}, {"web-5d8f", 72h, 20min}};
  EXPECT_EQ(Measure(), 40s);
  now += 15min;
  pods.front().until_ready = 15min;
  EXPECT_EQ(Measure(), 40s);
  EXPECT_THAT(asked, testing::HasSubstr("[45m]")) << "two days are read only once";
}

TEST_F(Meter, MakesDoWithOldPods) {
  pods = {{"web-5d8f", 72h, 50s}, {"web-5d8f", 73h, 60s}, {"web-5d8f", 74h, 25min}};
  EXPECT_EQ(Measure(), 60s);
}

class StartupQuery : public testing::Test, protected Rig {};

TEST_F(StartupQuery, GivesEachSeriesItsOwnLead) {
  for (const auto& [app, seconds] : {std::pair{"a", 30}, {"b", 600}, {"c", 7200}}) {
    source->series["load"][{{"app", app}}] = Constant(10);
    source->series["took"][{{"app", app}}] = Constant(seconds);
  }
  source->series["load"][{{"app", "d"}}] = Constant(10);
  StartAndCatchUp(fmt::format(
      "model: naive, history: 1h, scale: {{target: 10, startup: took, events: [{{from: '{}', for: 1h, min: 9}}]}}",
      FormatTime(now + 8min)));
  EXPECT_EQ(Series(0).desired, 1);
  EXPECT_EQ(Series(1).desired, 9);
  EXPECT_EQ(Series(2).workload->startup, 14min) << "the horizon reaches no further";
  EXPECT_EQ(Series(3).desired, 1) << "one that has none takes the default";
}

TEST_F(StartupQuery, AutoMeasuresAWorkloadThatIsNamedWithASelection) {
  SetLoad(Constant(10));
  Start(R"(model: naive, scale: {target: 10, startup: auto, workload: 'StatefulSet/shop/web{app="a/b"}'})");
  const auto asked = std::ranges::find_if(
      source->queries, [](const Query& query) { return query.expr.find("ready_time") != std::string::npos; });
  ASSERT_NE(asked, source->queries.end());
  EXPECT_THAT(asked->expr, testing::AllOf(testing::HasSubstr("shop"), testing::HasSubstr("web")));
  EXPECT_THAT(asked->expr, testing::Not(testing::HasSubstr("app=")));
}

}  // namespace
}  // namespace foresail
