#pragma once

#include <string>

#include "kubernetes/autoscaler.h"
#include "rules/config/yaml.h"

// The fields that Kubernetes's objects have in common. All of these throw InputError.
namespace foresail {

// To Kubernetes, a field that is null is not there.
std::optional<YamlValue> FieldAt(const YamlValue& mapping, std::initializer_list<std::string_view> path);

// Empty if there is no such field.
std::string TextAt(const YamlValue& mapping, std::initializer_list<std::string_view> path);

template <typename Meaning>
Meaning Choose(const YamlValue& value, std::initializer_list<std::pair<std::string_view, Meaning>> choices) {
  std::vector<std::string_view> names;
  for (const auto& [name, meaning] : choices) {
    if (name == value.Text()) return meaning;
    names.push_back(name);
  }
  value.Refuse(fmt::format("{} cannot be {}; use one of {}", value.key(), value.Text(), fmt::join(names, ", ")));
}

// A positive quantity in Kubernetes's notation, such as 500m or 2Gi.
double ReadQuantity(const YamlValue& value);

int ReadUtilization(const YamlValue& percent);

// PromQL, without the blank space around it.
std::string ReadQuery(const YamlValue& value);

std::vector<Matcher> ReadLabelSelector(const YamlValue& selector);

// The `behavior` of an HPA, with the API server's defaults.
HpaBehavior ReadBehavior(const YamlValue& behavior);

// The name, the place and the target of an HPA or a ScaledObject.
Autoscaler ReadIdentity(const YamlValue& object, const std::string& default_namespace);

}  // namespace foresail
