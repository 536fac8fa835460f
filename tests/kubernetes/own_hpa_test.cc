#include "kubernetes/import/own_hpa.h"

#include <gmock/gmock.h>

namespace foresail {
namespace {

using enum ScaledMetric::Goal;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;

// As for a load from a file, with no Prometheus to ask.
OwnHpa Simulate(std::vector<ScaledMetric> metrics) {
  Warnings warnings;
  Lookup lookup(nullptr, warnings);
  return InTermsOf({}, {.target = {"shop", "web"}, .max = 10, .metrics = std::move(metrics)}, lookup);
}

ScaledMetric External(const char* name, ScaledMetric::Goal goal) { return {NamedMetric{.name = name}, goal, 50}; }

TEST(OwnHpa, SaysWhatItAssumes) {
  const OwnHpa own = Simulate({{}, {ResourceUsage{Resource::kMemory}}, External("feature_flag_reads", kAverageValue)});
  ASSERT_TRUE(own.spec);
  EXPECT_THAT(own.spec->metrics,
              ElementsAre(FieldsAre(HpaMetric::Kind::kCpu, 80), FieldsAre(HpaMetric::Kind::kAverageValue, 50)));
  EXPECT_THAT(own.remarks, ElementsAre(HasSubstr("no history of the pods' CPU"), HasSubstr("memory target is left out"),
                                       HasSubstr("is taken to be this load")));
}

TEST(OwnHpa, IsLeftOutWholeForOneMetricThatTheLoadDoesNotGive) {
  const std::pair<ScaledMetric, const char*> cases[] = {{External("kafka_consumergroup_lag", kAverageValue), "backlog"},
                                                        {External("sqs-queue-length", kAverageValue), "backlog"},
                                                        {External("latency", kValue), "type Value"},
                                                        {{ResourceUsage{}, kAverageValue, 0.5}, "target in cores"}};
  for (const auto& [metric, reason] : cases) {
    const OwnHpa own = Simulate({{}, metric});
    EXPECT_FALSE(own.spec) << reason;
    EXPECT_THAT(own.remarks, ElementsAre(HasSubstr(reason)));
  }
}

}  // namespace
}  // namespace foresail
