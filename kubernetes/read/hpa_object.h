#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "rules/config/yaml.h"

namespace foresail {

inline constexpr int kMostUtilization = 100'000;

// A HorizontalPodAutoscaler in a user's file, of any version that we read. All of this throws InputError.
class HpaObject {
 public:
  // Those among the file's documents and lists, of which there must be one at least.
  static std::vector<HpaObject> FindAll(const std::filesystem::path& file);

  const YamlValue& object() const { return object_; }
  YamlValue Metadata() const { return object_.Require("metadata", "{name: web}"); }
  YamlValue Spec() const { return object_.Require("spec", "{scaleTargetRef: ..., maxReplicas: 10}"); }
  int Min() const;
  int Max() const;

  // The items of `metrics`. With none, the HPA scales on CpuPercent.
  std::vector<YamlValue> Metrics() const;
  int CpuPercent() const;

  // What `behavior` has of scaleUp and scaleDown.
  std::vector<YamlValue> Directions() const;

 private:
  HpaObject(YamlValue object, YamlValue api_version)
      : object_(std::move(object)), api_version_(std::move(api_version)) {}

  void CheckNothingIsHidden() const;

  YamlValue object_;
  YamlValue api_version_;
};

// Empty if there is no such key.
std::string TextAt(const YamlValue& mapping, std::string_view key);

// A stabilizationWindowSeconds.
Duration ParseWindow(const YamlValue& seconds);

}  // namespace foresail
