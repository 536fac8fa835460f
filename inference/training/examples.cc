#include "inference/training/examples.h"

#include <algorithm>
#include <cmath>

namespace foresail {
namespace {

constexpr std::int64_t kMostOrigins = 250'000;
constexpr double kRecencyBias = 1.5;

// About a day of steps, or a fifth of a short history.
class HeldOut {
 public:
  HeldOut(const ForecastSettings& settings, const History& load)
      : block_(std::max(kLeastBlock, 2 * settings.horizon + 1)),
        first_(load.end() -
               std::max(kOneIn * std::min(settings.StepsPerDay(), load.known() / 5), (kOneIn + 1) * block_)) {}

  // Blocks are fixed in time, so a retraining never validates on what the last training learnt.
  bool Contains(StepIndex step) const { return step >= first_ && step / block_ % kOneIn == 0; }

 private:
  static constexpr std::int64_t kOneIn = 3;
  static constexpr int kLeastBlock = 67;  // A prime, so that the blocks move through the hour and the day.

  std::int64_t block_;
  StepIndex first_;
};

}  // namespace

Origin Examples::Draw(double draw) const {
  const auto age = static_cast<std::size_t>(std::pow(draw, kRecencyBias) * static_cast<double>(training.size()));
  return training[training.size() - 1 - std::min(age, training.size() - 1)];
}

Examples SplitExamples(const ForecastSettings& settings, std::span<const Variates> series) {
  std::int64_t known = 0;
  for (const Variates& one : series) known += one.load.known();
  const std::size_t keep_one_in = known / kMostOrigins + 1;

  Examples examples;
  for (const Variates& one : series) {
    std::vector<Origin> origins;
    for (StepIndex step = one.load.begin(); step + 1 < one.load.end(); ++step) {
      if (!std::isnan(one.load.At(step))) origins.push_back({&one, step});
    }
    const HeldOut held_out(settings, one.load);
    for (const Origin& origin : Thin(origins, origins.size() / keep_one_in)) {
      const bool held = held_out.Contains(origin.step + 1);
      if (held != held_out.Contains(origin.step + settings.horizon)) continue;
      (held ? examples.validation : examples.training).push_back(origin);
    }
  }
  // Gaps may have left nothing on one side.
  if (examples.validation.empty()) examples.validation = examples.training;
  if (examples.training.empty()) examples.training = examples.validation;
  std::stable_sort(examples.training.begin(), examples.training.end(),
                   [](Origin a, Origin b) { return a.step < b.step; });
  return examples;
}

std::vector<Origin> Thin(std::span<const Origin> origins, std::size_t count) {
  std::vector<Origin> kept(std::min(count, origins.size()));
  for (std::size_t i = 0; i < kept.size(); ++i) kept[i] = origins[i * origins.size() / kept.size()];
  return kept;
}

}  // namespace foresail
