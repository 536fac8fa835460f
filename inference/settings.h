#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "series/time.h"

namespace foresail {

enum class ModelKind { kAuto, kMlp, kPretrained, kWtt, kITransformer, kLinear, kSeasonal, kHolt, kNaive };

inline constexpr std::array kModelKinds{ModelKind::kAuto,     ModelKind::kMlp,          ModelKind::kPretrained,
                                        ModelKind::kWtt,      ModelKind::kITransformer, ModelKind::kLinear,
                                        ModelKind::kSeasonal, ModelKind::kHolt,         ModelKind::kNaive};

constexpr std::string_view NameOf(ModelKind kind) {
  return std::array{"auto", "mlp", "pretrained", "wtt", "itransformer", "linear", "seasonal", "holt", "naive"}
      [static_cast<std::size_t>(kind)];
}

constexpr bool UsesMlp(ModelKind kind) { return kind == ModelKind::kAuto || kind == ModelKind::kMlp; }
constexpr bool UsesTransformer(ModelKind kind) { return kind == ModelKind::kWtt || kind == ModelKind::kITransformer; }
constexpr bool UsesRidge(ModelKind kind) { return kind == ModelKind::kAuto || kind == ModelKind::kLinear; }
constexpr bool NeedsTraining(ModelKind kind) { return UsesMlp(kind) || UsesTransformer(kind) || UsesRidge(kind); }

// All that fixes the form of a rule's models.
struct ForecastSettings {
  ModelKind model = ModelKind::kAuto;
  Duration step = std::chrono::minutes(1);
  int horizon = 16;  // In steps.
  int inputs = 0;    // Variates beside the load.

  std::int64_t StepsPerDay() const { return StepsIn(std::chrono::days(1), step); }
  bool operator==(const ForecastSettings&) const = default;
};

}  // namespace foresail
