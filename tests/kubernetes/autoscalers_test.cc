#include "kubernetes/read/autoscalers.h"

#include <gmock/gmock.h>

#include "tests/support/refusal.h"
#include "tests/support/scratch_folder.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;
using enum ScaledMetric::Goal;
using testing::_;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;

// `rest` starts on line 6.
std::string Hpa(const std::string& rest, const std::string& version = "v2", const std::string& name = "web") {
  return "apiVersion: autoscaling/" + version + "\nkind: HorizontalPodAutoscaler\nmetadata: {name: " + name +
         "}\nspec:\n  maxReplicas: 10\n  " + rest + '\n';
}

auto Aims(ScaledMetric::Goal goal, double target) { return FieldsAre(_, goal, target, _); }

class HpaFile : public testing::Test {
 protected:
  Autoscaler Read(const std::string& text) {
    return ReadAutoscalers(folder_.Write("hpa.yml", text), "default").autoscalers.front();
  }

  ScratchFolder folder_;
};

TEST_F(HpaFile, ReadsAnExportAmongOtherObjects) {
  const Autoscaler spec = Read(R"(kind: Service
---
apiVersion: v1
kind: List
items:
- kind: Deployment
- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata:
    name: web
    managedFields: [{fieldsV1: {"f:spec": {"f:maxReplicas": {}}}}]
  spec:
    minReplicas: 2
    maxReplicas: 30
    scaleTargetRef: {apiVersion: argoproj.io/v1alpha1, kind: Rollout, name: web}
    metrics:
    - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 60}}}
    - {type: ContainerResource, containerResource: {name: cpu, container: app, target: {averageUtilization: 70}}}
    - {type: Pods, pods: {metric: {name: rps}, target: {type: AverageValue, averageValue: 1500m}}}
    - {type: External, external: {metric: {name: queue}, target: {type: Value, value: 2k}}}
    - type: Object
      object: {metric: {name: rps}, describedObject: {kind: Ingress, name: a}, target: {averageValue: "40", value: "0"}}
  status: {currentReplicas: 7, desiredReplicas: 9}
)");
  EXPECT_EQ(spec.min, 2);
  EXPECT_EQ(spec.max, 30);
  EXPECT_EQ(spec.target.Path(), "argoproj.io/v1alpha1/Rollout/default/web");
  EXPECT_THAT(spec.metrics, ElementsAre(Aims(kUtilization, 60), Aims(kUtilization, 70), Aims(kAverageValue, 1.5),
                                        Aims(kValue, 2000), Aims(kAverageValue, 40)));
  EXPECT_FALSE(spec.behavior);
}

TEST_F(HpaFile, WithNoMetricsScalesOnCpu) {
  EXPECT_THAT(Read(Hpa("targetCPUUtilizationPercentage: 50", "v1")).metrics, ElementsAre(Aims(kUtilization, 50)));
  EXPECT_THAT(Read(Hpa("", "v1")).metrics, ElementsAre(Aims(kUtilization, 80)));
  EXPECT_THAT(Read(Hpa("metrics: []", "v2beta2")).metrics, ElementsAre(Aims(kUtilization, 80)));
  EXPECT_EQ(Read(Hpa("")).min, 1);
}

TEST_F(HpaFile, MergesBehaviorOverTheDefaults) {
  const Autoscaler spec = Read(Hpa(R"(behavior:
    scaleUp: {stabilizationWindowSeconds: 30, tolerance: "0"}
    scaleDown: {selectPolicy: Min, tolerance: 50m, policies: [{type: Pods, value: 2, periodSeconds: 60}]})"));
  ASSERT_TRUE(spec.behavior);
  EXPECT_THAT(spec.behavior->up, FieldsAre(30s, ElementsAre(FieldsAre(false, 4, 15s), FieldsAre(true, 100, 15s)),
                                           HpaRules::Select::kMax, 0));
  EXPECT_THAT(spec.behavior->down,
              FieldsAre(5min, ElementsAre(FieldsAre(false, 2, 60s)), HpaRules::Select::kMin, 0.05));
  EXPECT_TRUE(Read(Hpa("behavior: {}")).behavior);
  EXPECT_FALSE(Read(Hpa("behavior:")).behavior);
}

TEST_F(HpaFile, ReadsTheFlatMetricsOfOldVersions) {
  const std::string metrics =
      R"([{"type": "Resource", "resource": {"name": "memory", "targetAverageValue": "1Ki"}},)"
      R"( {"type": "External", "external": {"metricName": "hits", "metricSelector": {"matchLabels": {"a.b": "c"}},)"
      R"( "targetAverageValue": "30"}}])";
  const std::string annotated = "web, annotations: {autoscaling.alpha.kubernetes.io/metrics: '" + metrics + "'}";
  for (const std::string& text : {Hpa("metrics: " + metrics, "v2beta1"), Hpa("", "v1", annotated)}) {
    const Autoscaler hpa = Read(text);
    ASSERT_THAT(hpa.metrics, ElementsAre(Aims(kAverageValue, 1024), Aims(kAverageValue, 30)));
    EXPECT_EQ(std::get<NamedMetric>(hpa.metrics[1].source).matchers.at(0).name(), "a_b");
  }
}

TEST_F(HpaFile, TakesTheQueryFromTheAdaptersAnnotation) {
  const Autoscaler hpa =
      Read(Hpa("metrics: [{type: External, external: {metric: {name: orders}, target: {averageValue: 5}}}]", "v2",
               "web, annotations: {metric-config.external.orders.prometheus/query: sum(orders)}"));
  EXPECT_EQ(std::get<QueryMetric>(hpa.metrics.at(0).source).expr, "sum(orders)");
}

TEST_F(HpaFile, RefusesWithPlaceCauseAndRemedy) {
  const std::pair<std::string, std::string> cases[] = {
      {"kind: Service", ": there is no HorizontalPodAutoscaler or ScaledObject; export them"},
      {Hpa("", "v1", "web, annotations: {autoscaling.alpha.kubernetes.io/behavior: '{'}"),
       ":3: autoscaling.alpha.kubernetes.io/behavior is not valid JSON"},
      {Hpa("minReplicas: 11"), ":6: minReplicas cannot be 11; write a number from 0 to 10"},
      {Hpa("minReplicas: 0"), ":6: minReplicas cannot be 0 with no Object or External metric; write 1"},
      {Hpa("metrics: [{type: Queue}]"), ":6: type cannot be Queue; use one of Resource, "},
      {Hpa("metrics: [{type: Pods, pods: {metric: {name: a}, target: {value: 5}}}]"),
       ":6: target has no averageValue; add one"},
      {Hpa("behaviour: {}"), ":6: unknown key \"behaviour\" in spec; did you mean behavior?"},
      {Hpa("behavior: {scaleUp: {selectPolicy: max}}"), ":6: selectPolicy cannot be max; use one of Max, Min, "},
      {Hpa("behavior: {scaleUp: {tolerance: 5%}}"), ":6: tolerance cannot be 5%; write a quantity"},
      {Hpa("behavior: {scaleUp: {policies: []}}"), ":6: policies is empty; add a policy"},
      {Hpa("behavior: {scaleUp: {policies: [{type: Pods, value: 1}]}}"), ":6: an item of policies has no periodSec"},
  };
  for (const auto& bad : cases) EXPECT_THAT(RefusalOf([&] { Read(bad.first); }), HasSubstr("hpa.yml" + bad.second));
}

}  // namespace
}  // namespace foresail
