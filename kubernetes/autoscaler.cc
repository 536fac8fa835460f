#include "kubernetes/autoscaler.h"

#include <fmt/format.h>

namespace foresail {

std::string ScaledMetric::Name() const {
  if (const auto* usage = std::get_if<ResourceUsage>(&source)) {
    return fmt::format("{}{}{}", usage->container, usage->container.empty() ? "" : "-", NameOf(usage->resource));
  }
  const auto* named = std::get_if<NamedMetric>(&source);
  return named ? named->name : std::get<QueryMetric>(source).name;
}

bool ScaledMetric::NeedsPods() const {
  const auto* named = std::get_if<NamedMetric>(&source);
  return named ? named->scope == NamedMetric::Scope::kPods : std::holds_alternative<ResourceUsage>(source);
}

std::string Autoscaler::ToString() const {
  return fmt::format("{} {}/{}", kind == Kind::kHpa ? "HPA" : "ScaledObject", target.name_space, name);
}

std::string AskForScaledObject(const Autoscaler& hpa) {
  return fmt::format(
      "KEDA made it, and keeps its queries in a ScaledObject; give that, from `kubectl get scaledobject -n {} -o yaml`",
      hpa.target.name_space);
}

}  // namespace foresail
