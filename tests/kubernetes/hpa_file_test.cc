#include "kubernetes/read/hpa_file.h"

#include <gmock/gmock.h>

#include "tests/support/refusal.h"
#include "tests/support/scratch_folder.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;
using enum HpaMetric::Kind;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;

// `rest` starts on line 6.
std::string Hpa(const std::string& rest, const std::string& version = "v2", const std::string& name = "web") {
  return "apiVersion: autoscaling/" + version + "\nkind: HorizontalPodAutoscaler\nmetadata: {name: " + name +
         "}\nspec:\n  maxReplicas: 10\n  " + rest + '\n';
}

class HpaFile : public testing::Test {
 protected:
  HpaSpec Read(const std::string& text) { return ReadHpaFile(folder_.Write("hpa.yml", text), notes_); }

  ScratchFolder folder_;
  std::vector<std::string> notes_;
};

TEST_F(HpaFile, ReadsAnExportAmongOtherObjects) {
  const HpaSpec spec = Read(R"(kind: Service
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
    - {type: Object, object: {metric: {name: rps}, target: {type: AverageValue, averageValue: "40", value: "0"}}}
  status: {currentReplicas: 7, desiredReplicas: 9}
)");
  EXPECT_EQ(spec.min, 2);
  EXPECT_EQ(spec.max, 30);
  EXPECT_THAT(spec.metrics, ElementsAre(FieldsAre(kCpu, 60), FieldsAre(kCpu, 70), FieldsAre(kPods, 1.5),
                                        FieldsAre(kValue, 2000), FieldsAre(kAverageValue, 40)));
  EXPECT_FALSE(spec.behavior);
  EXPECT_THAT(notes_, ElementsAre());
}

TEST_F(HpaFile, WithNoMetricsScalesOnCpu) {
  EXPECT_THAT(Read(Hpa("targetCPUUtilizationPercentage: 50", "v1")).metrics, ElementsAre(FieldsAre(kCpu, 50)));
  EXPECT_THAT(Read(Hpa("", "v1")).metrics, ElementsAre(FieldsAre(kCpu, 80)));
  EXPECT_THAT(Read(Hpa("metrics: []", "v2beta2")).metrics, ElementsAre(FieldsAre(kCpu, 80)));
  EXPECT_EQ(Read(Hpa("")).min, 1);
}

TEST_F(HpaFile, MergesBehaviorOverTheDefaults) {
  const HpaSpec spec = Read(Hpa(R"(behavior:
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

TEST_F(HpaFile, LeavesOutWhatCannotBeSimulated) {
  const HpaSpec spec = Read(Hpa(R"(metrics:
  - {type: Resource, resource: {name: memory, target: {type: Utilization, averageUtilization: 60}}}
  - {type: Resource, resource: {name: cpu, target: {type: AverageValue, averageValue: 500m}}}
  - {type: Pods, pods: {metric: {name: rps}, target: {type: AverageValue, averageValue: 50}}})"));
  EXPECT_THAT(spec.metrics, ElementsAre(FieldsAre(kPods, 50)));
  EXPECT_THAT(notes_, ElementsAre(HasSubstr("hpa.yml:7: memory is left out"),
                                  HasSubstr("hpa.yml:8: CPU as an averageValue is left out")));
}

TEST_F(HpaFile, RefusesWithPlaceCauseAndRemedy) {
  const std::pair<std::string, std::string> cases[] = {
      {"kind: Service", ": there is no HorizontalPodAutoscaler; export one"},
      {Hpa("") + "---\n" + Hpa("", "v1", "api, namespace: shop"), ":8: there are 2 HPAs (web, shop/api); export one"},
      {Hpa("", "v2beta1"), ":1: autoscaling/v2beta1 is not read; export with"},
      {Hpa("", "v1", "web, annotations: {autoscaling.alpha.kubernetes.io/behavior: x}"), ":3: part of this HPA is in"},
      {Hpa("minReplicas: 11"), ":6: minReplicas cannot be 11; write a number from 0 to 10"},
      {Hpa("minReplicas: 0"), ":6: minReplicas cannot be 0 with no Object or External metric; write 1"},
      {Hpa("metrics: [{type: Resource, resource: {name: memory, target: {}}}]"), ":6: no metric can be simulated"},
      {Hpa("metrics: [{type: Queue}]"), ":6: type cannot be Queue; use one of Resource, "},
      {Hpa("metrics: [{type: Pods, pods: {target: {value: 5}}}]"), ":6: target has no averageValue; add one"},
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
