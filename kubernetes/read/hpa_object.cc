#include "kubernetes/read/hpa_object.h"

#include "scaling/hpa/spec.h"
#include "scaling/twin/slo.h"

namespace foresail {

std::vector<HpaObject> HpaObject::FindAll(const std::filesystem::path& file) {
  std::vector<HpaObject> hpas;
  const auto add_if_hpa = [&](const YamlValue& object) {
    if (TextAt(object, "kind") != "HorizontalPodAutoscaler") return;
    hpas.push_back({object, object.Require("apiVersion", "autoscaling/v2")});
  };
  for (const YamlValue& document : YamlValue::LoadAll(file)) {
    add_if_hpa(document);
    const std::string kind = TextAt(document, "kind");
    if (kind != "List" && kind != "HorizontalPodAutoscalerList") continue;
    for (const YamlValue& item : document.Require("items", "[]").Items()) {
      if (kind == "List") {
        add_if_hpa(item);
      } else {
        hpas.push_back({item, document.Require("apiVersion", "autoscaling/v2")});  // Its items may not say.
      }
    }
  }
  if (hpas.empty()) {
    throw InputError(fmt::format("{}: there is no HorizontalPodAutoscaler; export one with `kubectl get hpa -o yaml`",
                                 file.string()));
  }
  return hpas;
}

int HpaObject::Min() const {
  const auto min = Spec().Find("minReplicas");
  return min ? min->WholeNumber(0, Max()) : 1;
}

int HpaObject::Max() const { return Spec().Require("maxReplicas", "10").WholeNumber(1, kMostReplicas); }

std::vector<YamlValue> HpaObject::Metrics() const {
  const YamlValue spec = Spec();
  const std::string version = api_version_.Text();
  if (version == "autoscaling/v1") {
    spec.AllowKeys({"scaleTargetRef", "minReplicas", "maxReplicas", "targetCPUUtilizationPercentage"});
    CheckNothingIsHidden();
    return {};
  }
  if (version != "autoscaling/v2" && version != "autoscaling/v2beta2") {
    api_version_.Refuse(fmt::format("{} is not read; export with `kubectl get hpa.v2.autoscaling -o yaml`", version));
  }
  spec.AllowKeys({"scaleTargetRef", "minReplicas", "maxReplicas", "metrics", "behavior"});
  const auto metrics = spec.Find("metrics");
  return metrics ? metrics->Items() : std::vector<YamlValue>{};
}

int HpaObject::CpuPercent() const {
  const auto percent = Spec().Find("targetCPUUtilizationPercentage");
  return percent ? percent->WholeNumber(1, kMostUtilization) : static_cast<int>(HpaMetric{}.target);
}

std::vector<YamlValue> HpaObject::Directions() const {
  const auto behavior = Spec().Find("behavior");
  if (!behavior) return {};
  behavior->AllowKeys({"scaleUp", "scaleDown"});
  return behavior->Entries();
}

// Version 1 carries what it has no fields for as JSON, in a format of its own.
void HpaObject::CheckNothingIsHidden() const {
  const auto annotations = Metadata().Find("annotations");
  for (const char* key : {"autoscaling.alpha.kubernetes.io/metrics", "autoscaling.alpha.kubernetes.io/behavior"}) {
    if (const auto hidden = annotations ? annotations->Find(key) : std::nullopt) {
      hidden->Refuse("part of this HPA is in an annotation; export it with `kubectl get hpa.v2.autoscaling -o yaml`");
    }
  }
}

std::string TextAt(const YamlValue& mapping, std::string_view key) {
  const std::optional<YamlValue> value = mapping.Find(key);
  return value ? value->TextOrEmpty() : "";
}

Duration ParseWindow(const YamlValue& seconds) { return std::chrono::seconds(seconds.WholeNumber(0, 3600)); }

}  // namespace foresail
