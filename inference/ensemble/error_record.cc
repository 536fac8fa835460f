#include "inference/ensemble/error_record.h"

namespace foresail {
namespace {

constexpr float kLeastMemory = 16;
constexpr int kDaysRemembered = 4;
constexpr float kTimeOfDayShare = 0.3F;

}  // namespace

ErrorRecord::ErrorRecord(const ForecastSettings& settings, Duration half_life)
    : recent_memory_(MemoryOf(half_life, settings.step, kLeastMemory)),
      slot_memory_(static_cast<float>(kDaysRemembered * StepsIn(TimeOfDay::kLength, settings.step) * settings.horizon)),
      recent_(settings.horizon),
      by_time_of_day_(TimeOfDay::kCount) {}

void ErrorRecord::Expect(TimeOfDay origin, std::span<float> errors) const {
  float lately = 0;
  for (const FadingMean& mean : recent_) lately += mean.value / static_cast<float>(recent_.size());
  const FadingMean& slot = by_time_of_day_[origin.index()];
  const float expected = slot.count > 0 ? lately + kTimeOfDayShare * (slot.value - lately) : lately;
  for (std::size_t ahead = 0; ahead < errors.size(); ++ahead) {
    errors[ahead] = lately > 0 ? expected * (recent_[ahead].value / lately) : expected;
  }
}

}  // namespace foresail
