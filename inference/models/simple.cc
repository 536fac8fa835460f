#include "inference/models/simple.h"

#include <algorithm>
#include <vector>

namespace foresail {
namespace {

constexpr std::size_t kMemorySteps = 32;

// Writes one origin's medians, from its last loads and from the usual day over those and the horizon.
using Extrapolation = void (*)(std::span<const float> loads, std::span<const float> usual, std::span<float> out);

class SimpleModel final : public Model {
 public:
  SimpleModel(ModelKind kind, const ForecastSettings& settings, Extrapolation extrapolate)
      : kind_(kind), settings_(settings), extrapolate_(extrapolate) {}

  std::string_view name() const override { return NameOf(kind_); }

  void Predict(const Windows& windows, std::span<Distribution> out) const override {
    std::vector<float> medians(settings_.horizon);
    auto next = out.begin();
    for (std::size_t i = 0; i < windows.size(); ++i) {
      extrapolate_(windows.Load(i).last(kMemorySteps), windows.UsualDay(i).last(kMemorySteps + medians.size()),
                   medians);
      for (const float median : medians) *next++ = Distribution::Certain(median);
    }
  }

 private:
  ModelKind kind_;
  ForecastSettings settings_;
  Extrapolation extrapolate_;
};

void Naive(std::span<const float> loads, std::span<const float> /*usual*/, std::span<float> out) {
  std::fill(out.begin(), out.end(), loads.back());
}

void Holt(std::span<const float> loads, std::span<const float> /*usual*/, std::span<float> out) {
  constexpr float kLevelGain = 0.4F;
  constexpr float kTrendGain = 0.04F;
  constexpr float kDamping = 0.9F;
  float level = loads.front();
  float trend = 0;
  for (const float load : loads) {
    trend *= kDamping;
    const float surprise = load - (level + trend);
    level += trend + kLevelGain * surprise;
    trend += kTrendGain * surprise;
  }
  for (float& median : out) {
    trend *= kDamping;
    level += trend;
    median = level;
  }
}

void Seasonal(std::span<const float> loads, std::span<const float> usual, std::span<float> out) {
  constexpr float kOffsetGain = 0.5F;
  float offset = loads.front() - usual.front();
  for (std::size_t i = 0; i < kMemorySteps; ++i) offset += kOffsetGain * (loads[i] - usual[i] - offset);
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = usual[kMemorySteps + i] + offset;
}

}  // namespace

std::shared_ptr<const Model> MakeNaive(const ForecastSettings& settings) {
  return std::make_shared<SimpleModel>(ModelKind::kNaive, settings, Naive);
}

std::shared_ptr<const Model> MakeHolt(const ForecastSettings& settings) {
  return std::make_shared<SimpleModel>(ModelKind::kHolt, settings, Holt);
}

std::shared_ptr<const Model> MakeSeasonal(const ForecastSettings& settings) {
  return std::make_shared<SimpleModel>(ModelKind::kSeasonal, settings, Seasonal);
}

}  // namespace foresail
