#include "inference/ensemble/blend.h"

#include <cmath>
#include <limits>
#include <numeric>

namespace foresail {
namespace {

constexpr Duration kHalfLife = std::chrono::hours(4);  // So one odd morning is forgotten by the next.
constexpr float kLeastMemory = 16;

// These three are for one step of the series, which scores a forecast for each step ahead.
constexpr float kCorrectionGain = 0.02F;
constexpr float kCorrectionDecay = 5e-4F;
constexpr float kDisagreementMemory = 1000;

constexpr std::size_t kMostModels = kModelKinds.size();
constexpr float kLargestLogCorrection = 4;
constexpr float kSurgeDamping = 0.1F;  // Keeps one great disagreement from deciding everything.

// A model with 19% more error than the best gets half its weight.
float RelativeWeight(float error, float best_error) {
  const float ratio = error > 0 ? best_error / error : 1;
  return ratio * ratio * ratio * ratio;
}

constexpr std::size_t Triangle(std::size_t side) { return side * (side + 1) / 2; }

std::size_t MedianSlot(StepIndex origin, std::size_t ahead) {
  return Triangle(ahead) + static_cast<std::uint64_t>(origin) % (ahead + 1);
}

}  // namespace

Blend::Blend(const ModelSet& set)
    : horizon_(set.settings.horizon), memory_(MemoryOf(kHalfLife, set.settings.step, kLeastMemory)) {
  for (const auto& model : set.models) {
    records_.push_back(
        {std::string(model->name()), std::vector<FadingMean>(horizon_), 0, std::vector<float>(Triangle(horizon_))});
  }
}

void Blend::Select(const ModelSet& set) {
  const auto is_of = [](const ModelRecord& record, const auto& model) { return record.name == model->name(); };
  if (std::equal(records_.begin(), records_.end(), set.models.begin(), set.models.end(), is_of)) return;
  std::vector<ModelRecord> records;
  records.reserve(set.models.size());
  for (const auto& model : set.models) {
    const auto own = std::find_if(records_.begin(), records_.end(), [&](const auto& one) { return is_of(one, model); });
    ModelRecord& record = records.emplace_back(own == records_.end() ? records_.back() : *own);
    if (own != records_.end()) continue;
    record.name = model->name();
    for (FadingMean& error : record.errors) error.count = std::min(error.count, kLeastMemory);
  }
  records_ = std::move(records);
}

void Blend::Remember(StepIndex origin, std::span<const Distribution> predictions) {
  for (std::size_t ahead = 0; ahead < horizon_; ++ahead) {
    const std::size_t slot = MedianSlot(origin, ahead);
    for (std::size_t model = 0; model < records_.size(); ++model) {
      records_[model].medians[slot] = predictions[model * horizon_ + ahead].median();
    }
  }
}

void Blend::Score(StepIndex origin, int ahead, float blended, float truth) {
  const std::size_t slot = MedianSlot(origin, ahead);
  float least_error = std::numeric_limits<float>::max();
  float disagreement = 0;
  for (const ModelRecord& record : records_) {
    const float median = record.medians[slot];
    least_error = std::min(least_error, std::abs(truth - median));
    disagreement += std::abs(median - blended) / static_cast<float>(records_.size());
  }
  const auto horizon = static_cast<float>(horizon_);
  disagreement_.Add(disagreement, kDisagreementMemory * horizon);
  const float unit = disagreement_.value + kSurgeDamping * disagreement;
  for (ModelRecord& record : records_) {
    const float median = record.medians[slot];
    record.errors[ahead].Add(std::abs(truth - median) - least_error, memory_);
    if (unit == 0 || truth == blended) continue;
    // The gradient of the blend's absolute error.
    const float pull = (median - blended) / std::copysign(unit, truth - blended);
    float& correction = record.log_correction;
    correction += (kCorrectionGain * pull - kCorrectionDecay * correction) / horizon;
    correction = std::clamp(correction, -kLargestLogCorrection, kLargestLogCorrection);
  }
}

void Blend::Weigh(std::span<float> weights) const {
  for (std::size_t model = 0; model < records_.size(); ++model) {
    std::ranges::transform(records_[model].errors, &weights[model * horizon_], &FadingMean::value);
  }
  std::array<float, kMostModels> corrections{};
  std::transform(records_.begin(), records_.end(), corrections.begin(),
                 [](const ModelRecord& record) { return std::exp(record.log_correction); });
  for (std::size_t ahead = 0; ahead < horizon_; ++ahead) {
    const auto weight = [&](std::size_t model) -> float& { return weights[model * horizon_ + ahead]; };
    float best = std::numeric_limits<float>::max();
    for (std::size_t model = 0; model < records_.size(); ++model) best = std::min(best, weight(model));
    float total = 0;
    for (std::size_t model = 0; model < records_.size(); ++model) {
      weight(model) = RelativeWeight(weight(model), best) * corrections[model];
      total += weight(model);
    }
    for (std::size_t model = 0; model < records_.size(); ++model) weight(model) /= total;
  }
}

std::vector<ModelShare> Blend::Shares() const {
  std::vector<float> weights(records_.size() * horizon_);
  Weigh(weights);
  std::vector<ModelShare> shares;
  shares.reserve(records_.size());
  for (const ModelRecord& record : records_) {
    const auto own = std::span(weights).subspan(shares.size() * horizon_, horizon_);
    shares.push_back({record.name, std::reduce(own.begin(), own.end(), 0.0) / static_cast<double>(horizon_)});
  }
  return shares;
}

}  // namespace foresail
